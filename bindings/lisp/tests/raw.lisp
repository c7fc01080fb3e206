;;;; The raw layer against the header, the library and the C compiler.

(in-package #:streamdex.tests)

(defun declarations (&rest kinds)
  (remove-if-not (lambda (declaration) (member (first declaration) kinds))
                 (streamdex.header:read-header (checkout-file "include/streamdex.h"))))

(defun lisp-symbol (c-name &optional (package '#:streamdex.raw))
  (uiop:find-symbol* (substitute #\- #\_ (string-upcase c-name)) package))

(deftest the-raw-layer-is-what-the-header-gives
  (assert (string= (uiop:read-file-string (asdf:system-relative-pathname "streamdex" "src/raw.lisp"))
                   (with-output-to-string (out)
                     (streamdex.header:write-raw-layer (checkout-file "include/streamdex.h") out)))
          () "The header has changed: run `make lisp-raw`."))

(deftest the-raw-layer-has-every-export
  (let ((exports (uiop:run-program (list "nm" "-D" "--defined-only" "-j"
                                         (uiop:getenv "INSTALLED_LIBRARY"))
                                   :output :lines)))
    (is (length exports) (length (declarations :function)))
    (dolist (name exports)
      (is (fboundp (lisp-symbol name))))))

(deftest the-c-compiler-agrees-on-constants-and-layouts
  (with-open-file (out "layout.c" :direction :output :if-exists :supersede)
    (flet ((agree (c-expression value)
             (format out "_Static_assert(~a == ~d, \"\");~%" c-expression value)))
      (format out "#include ~s~%" (uiop:native-namestring (checkout-file "include/streamdex.h")))
      (loop for (nil name) in (declarations :constant)
            do (agree name (symbol-value (lisp-symbol (format nil "+~a+" name)))))
      (loop for (kind name fields) in (declarations :struct :union)
            for type = (list kind (lisp-symbol name))
            do (agree (format nil "sizeof(~a)" name) (cffi:foreign-type-size type))
               (loop for (field) in fields
                     do (agree (format nil "offsetof(~a, ~a)" name field)
                               (cffi:foreign-slot-offset type (lisp-symbol field :keyword)))))))
  (uiop:run-program '("cc" "-fsyntax-only" "layout.c") :error-output t))

(deftest the-system-has-the-librarys-version
  (is (library-version) (asdf:component-version (asdf:find-system "streamdex"))))
