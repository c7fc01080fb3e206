;;;; The library's version, its engines, and plug-ins.

(in-package #:streamdex)

(defun version-text (version)
  (format nil "~d.~d.~d" (floor version 1000000) (mod (floor version 1000) 1000) (mod version 1000)))

(defun library-version ()
  "The version of the library that is loaded, such as \"0.2.0\"."
  (version-text (sdx-version)))

(when (< (sdx-version) +sdx-version+)
  (fail 'unsupported-error "libstreamdex is version ~a, and this system needs ~a"
        (library-version) (version-text +sdx-version+)))

(defun list-engines (name-function)
  (with-outputs ((name :pointer))
    (loop for position from 0
          while (= (check (funcall name-function position (out name))) +sdx-ok+)
          collect (read-text name))))

(defun ordered-engines ()
  "The names of the engines for an ordered index or a window. The first is the default."
  (list-engines #'sdx-ordered-engine-name))

(defun predicate-engines ()
  "The names of the engines for a predicate index. The first is the default."
  (list-engines #'sdx-predicates-engine-name))

(defun engine-name (engine)
  (etypecase (checked (or symbol string) engine)
    (null (cffi:null-pointer))
    (symbol (c-string (string-downcase engine) "engine"))
    (string (c-string engine "engine"))))

(defun native-path (path)
  (if (stringp (checked (or string pathname) path))
      path
      (handler-case (uiop:native-namestring (merge-pathnames path))
        (file-error () (fail 'argument-error "invalid path: ~s does not name one file" path)))))

(defun load-plugin (path)
  "Loads an ordered engine from a shared object, for the life of the process. Returns its name."
  (let ((path (c-string (native-path path) "path")))
    (with-outputs ((name :pointer))
      (check (sb-sys:without-interrupts (sdx-plugin-load path (out name))))
      (read-text name))))
