;;;; Rules: SQL conditions on many attributes.
;;;;
;;;; An event is a plist or a hash table from attribute names to values, or a vector of values in the
;;;; schema's order. A value is a number, a string, an octet vector, or NIL if it is missing.

(in-package #:streamdex)

(defstruct (rules (:include matcher) (:constructor wrap-rules ()) (:copier nil) (:predicate nil))
  "Standing SQL conditions on many attributes, each under an id of the caller's choosing."
  (width 0 :type (integer 0 #.+sdx-rules-max-attributes+))
  ;; An alist from the keywords met so far to their positions. Readers may race to extend it.
  (positions '() :type list))

(defun make-rules (schema &key max-bytes)
  "SCHEMA is text such as \"symbol TEXT, price REAL, volume INTEGER\"."
  (let ((schema (c-string schema))
        (rules (wrap-rules)))
    (with-options (options sdx-rules-options :max-bytes (cap max-bytes))
      (adopt rules #'sdx-rules-free
             (lambda (out) (sdx-rules-create (engine-name nil) schema options out))))
    (setf (rules-width rules) (length (attributes rules)))
    rules))

(define-with-macro with-rules make-rules)
(define-matcher rules :rules)

(defun attributes (rules)
  "The schema, as an alist from each name to :INT64, :DOUBLE or :STRING."
  (declare (type rules rules))
  (with-outputs ((name :pointer) (type :int32))
    (sb-sys:with-pinned-objects (rules) ; the names are the handle's
      (loop for position from 0
            while (call sdx-rules-attribute rules position (out name) (out type))
            collect (cons (read-text name)
                          (code type #.+sdx-i64+ :int64 #.+sdx-f64+ :double #.+sdx-text+ :string))))))

(defmethod insert-new ((rules rules) id text)
  (change sdx-rules-insert rules (checked uint64 id) (c-string text)))

(defmethod entry ((rules rules) id &optional default)
  (with-outputs ((length :size))
    (if (= (check (try sdx-rules-get rules (checked uint64 id) (cffi:null-pointer) 0 (out length)))
           +sdx-not-found+)
        (values default nil)
        (cffi:with-foreign-pointer (text (1+ length) capacity)
          (call sdx-rules-get rules id text capacity (out length))
          (values (read-text text length) t)))))

(defmethod insert-batch ((rules rules) ids texts)
  (common-length ids texts)
  (let ((applied 0))
    (block batch
      (each-in-batch (lambda (id text)
                       (if (insert-new rules id text) (incf applied) (return-from batch)))
                     ids texts))
    applied))

;;; Events

(defun attribute-position (rules name)
  "Case is ignored, and :BID-PRICE also names bid_price."
  (flet ((ask (text)
           (with-outputs ((position :size))
             (and (call sdx-rules-attribute-position rules (c-string text) (out position)) position))))
    (or (cdr (assoc name (rules-positions rules) :test #'eq))
        (let ((position (or (ask (string name))
                            (and (symbolp name) (ask (substitute #\_ #\- (string name))))
                            (fail 'argument-error "~s is not an attribute; they are ~{~a~^, ~}"
                                  name (mapcar #'car (attributes rules))))))
          (when (keywordp name)
            (sb-ext:atomic-push (cons name position) (rules-positions rules)))
          position))))

(defun in-schema-order (rules event)
  "A fresh simple vector of EVENT's values. As with GETF, the first of two in a plist counts."
  (let ((values (make-array (rules-width rules) :initial-element nil)))
    (labels ((put (name value)
               (setf (svref values (attribute-position rules name)) value))
             (put-all (plist)
               (when plist
                 (destructuring-bind (name value &rest rest) plist
                   (put-all rest)
                   (put name value)))))
      (etypecase event
        (list (put-all event))
        (hash-table (maphash #'put event))
        ((and vector (not string)) (common-length event values) (replace values event))))
    values))

(defun call-with-pinned (vectors function)
  (if vectors
      (sb-sys:with-pinned-objects ((first vectors)) (call-with-pinned (rest vectors) function))
      (funcall function)))

(defmacro with-structs ((pointer struct width) &body body)
  "Binds POINTER to WIDTH zeroed STRUCTs. In BODY, (FIELD POSITION NAME [TYPE]) is a place in one."
  (let* ((type `(:struct ,struct))
         (size (cffi:foreign-type-size type)))
    `(cffi:with-foreign-pointer (,pointer ,(* size +sdx-rules-max-attributes+))
       (zero-words ,pointer (* ,size ,width))
       (macrolet ((field (position name &optional type)
                    `(cffi:mem-ref ,',pointer ,(or type (cffi:foreign-slot-type ',type name))
                                   (+ (* ,position ,,size) ,(cffi:foreign-slot-offset ',type name)))))
         ,@body))))

(defmethod match-into ((rules rules) event buffer)
  (let* ((values (in-schema-order rules event))
         (width (rules-width rules))
         (texts (loop for position below width
                      for value = (svref values position)
                      when (vectorp value)
                        collect (setf (svref values position) (as-octets value)))))
    (with-structs (pointer sdx-rules-value width)
      (flet ((match-values ()
               (dotimes (i width)
                 (let ((value (svref values i)))
                   (etypecase value
                     (null)
                     (int64 (setf (field i :type) +sdx-i64+ (field i :number :int64) value))
                     (real (setf (field i :type) +sdx-f64+ (field i :number :double) (as-double value)))
                     ((vector-of octet) (setf (field i :type) +sdx-text+
                                              (field i :text) (sb-sys:vector-sap value)
                                              (field i :text-length) (length value))))))
               (fill-ids buffer call sdx-rules-match-into rules pointer width)))
        (declare (dynamic-extent #'match-values))
        (call-with-pinned texts #'match-values)))))

(defun encode-column (column)
  "The type code of a sequence of values, then the vectors of their data, offsets and null flags."
  (flet ((nulls () (map '(vector-of octet) (lambda (value) (if value 0 1)) column))
         (numbers (type) (as-vector type (map 'vector (lambda (value) (or value 0)) column))))
    (cond ((null column) (list +sdx-null+))
          ((typep column '(vector-of int64)) (list +sdx-i64+ column))
          ((typep column '(vector-of double-float)) (list +sdx-f64+ column))
          ((notany #'identity column) (list +sdx-null+))
          ((some #'vectorp column)
           (multiple-value-bind (octets lengths)
               (join-octets (map 'list (lambda (text) (as-octets (or text ""))) column))
             (let ((offsets (vector-of size (1+ (length lengths)))))
               (dotimes (i (length lengths))
                 (setf (aref offsets (1+ i)) (+ (aref offsets i) (aref lengths i))))
               (list +sdx-text+ octets offsets (nulls)))))
          ((every (lambda (value) (typep value '(or null int64))) column)
           (list +sdx-i64+ (numbers :int64) nil (nulls)))
          (t (list +sdx-f64+ (numbers :double) nil (nulls))))))

(defmethod match-batch ((rules rules) event)
  (let* ((given (coerce (in-schema-order rules event) 'list))
         (rows (apply #'common-length (or (remove nil given) '(()))))
         (columns (mapcar #'encode-column given))
         (width (rules-width rules)))
    (flet ((address (vector) (if vector (sb-sys:vector-sap vector) (cffi:null-pointer))))
      (with-structs (pointer sdx-rules-column width)
        (call-with-pinned (remove nil (alexandria:mappend #'rest columns))
                          (lambda ()
                            (loop for (type data offsets nulls) in columns and i from 0
                                  do (setf (field i :type) type
                                           (field i :values) (address data)
                                           (field i :offsets) (address offsets)
                                           (field i :nulls) (address nulls)))
                            (collect-batch rows call sdx-rules-match-batch rules pointer width rows)))))))
