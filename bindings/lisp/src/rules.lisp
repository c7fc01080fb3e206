;;;; Rules: SQL conditions on many attributes.

(in-package #:streamdex)

(defstruct (rules (:include matcher) (:constructor wrap-rules ()) (:copier nil) (:predicate nil))
  "Standing SQL conditions on many attributes, each under an id of the caller's choosing."
  (schema nil))

(defun make-rules (schema &key max-bytes shared)
  "SCHEMA is text such as \"symbol TEXT, price REAL, volume INTEGER\". SHARED is as for MAKE-ORDERED-INDEX."
  (let ((schema (c-string schema "schema")))
    (with-options (options sdx-rules-options :max-bytes (cap max-bytes) :shared (flag shared))
      (prepare-rules
       (adopt (wrap-rules) #'sdx-rules-free
              (lambda (out) (sdx-rules-create (engine-name nil) schema options out))
              shared)))))

(define-with-macro with-rules make-rules)
(define-matcher rules :rules)

(defmethod insert-new ((rules rules) id text)
  (change sdx-rules-insert rules (checked uint64 id) (c-string text "rule")))

(defmethod replace-condition ((rules rules) id text)
  (change sdx-rules-replace rules (checked uint64 id) (c-string text "rule")))

(defmethod entry ((rules rules) id &optional default)
  (with-outputs ((length :size))
    (reading (rules)
      (if (= (check (try sdx-rules-get rules (checked uint64 id) (cffi:null-pointer) 0 (out length)))
             +sdx-not-found+)
          (values default nil)
          (cffi:with-foreign-pointer (text (1+ length) capacity)
            (call sdx-rules-get rules id text capacity (out length))
            (values (read-text text length) t))))))

(defun join-rules (texts)
  "TEXTS as C strings end to end, and a vector of their lengths."
  (join-octets (map 'list (lambda (text)
                            (sb-ext:string-to-octets (c-string text "rules") :external-format :utf-8
                                                                             :null-terminate t))
                    texts)))

(defmethod insert-batch ((matcher rules) ids rules)
  (let ((count (common-length ids rules))
        (ids (as-vector :uint64 ids "ids")))
    (multiple-value-bind (octets lengths) (join-rules rules)
      (with-pointers ((id-pointer ids) (text octets) (texts (vector-of size-t count)))
        (dotimes (i count)
          (setf (cffi:mem-aref texts :pointer i) (shiftf text (cffi:inc-pointer text (aref lengths i)))))
        (check-all-applied (change-batch sdx-rules-insert-batch matcher id-pointer texts count) ids)))))
