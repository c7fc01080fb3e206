;;;; The predicate index. A predicate is a list: (< A), (<= A), (> A), (>= A), (= A), (/= A),
;;;; (:BETWEEN A B), or (:GT-LT A B), (:GE-LT A B) and (:GT-LE A B), which leave ends out.

(in-package #:streamdex)

(defstruct (predicate-index (:include matcher) (:constructor wrap-predicate-index (type))
                            (:copier nil) (:predicate nil))
  "Standing conditions on one number, each under an id of the caller's choosing."
  (type nil :type (member :int64 :double)))

(defun set-grid (options type &rest domain-and-segment-size)
  (loop for field in '(:domain-low :domain-high :segment-size)
        for number in domain-and-segment-size
        for pointer = (cffi:foreign-slot-pointer options '(:struct sdx-predicates-options) field)
        do (setf (cffi:mem-ref pointer :uint64) (encode-value type number (string-downcase field)))))

(defun make-predicate-index (type &key engine max-bytes (domain-low 0) (domain-high 0)
                                    (segment-size 0) shared)
  "TYPE is that of the bounds and of the values that are matched: :INT64 or :DOUBLE. The domain is
the values that the cei engine should expect, and SEGMENT-SIZE the length into which it cuts them.
SHARED is as for MAKE-ORDERED-INDEX."
  (checked (member :int64 :double) type)
  (let ((engine (engine-name engine)))
    (with-options (options sdx-predicates-options :max-bytes (cap max-bytes) :shared (flag shared))
      (set-grid options type domain-low domain-high segment-size)
      (adopt (wrap-predicate-index type) #'sdx-predicates-free
             (lambda (out) (sdx-predicates-create engine (type-code type) options out))
             shared))))

(define-with-macro with-predicate-index make-predicate-index)
(define-matcher predicate-index :predicates)

(defmacro with-twin ((caller verb index) &rest arguments)
  "Has CALLER call the _i64 or the _f64 twin of sdx_predicates_VERB. Among ARGUMENTS, (AS-BOUND X WHAT)
converts a number to that twin's type."
  `(if (eq (predicate-index-type ,index) :int64)
       (macrolet ((as-bound (form what) `(checked int64 ,form ,what)))
         (,caller ,(raw-function :predicates verb :i64) ,index ,@arguments))
       (macrolet ((as-bound (form what) `(as-double ,form ,what)))
         (,caller ,(raw-function :predicates verb :f64) ,index ,@arguments))))

(defparameter *operators*
  `((< ,+sdx-lt+ 1) (<= ,+sdx-le+ 1) (> ,+sdx-gt+ 1) (>= ,+sdx-ge+ 1) (= ,+sdx-eq+ 1)
    (/= ,+sdx-ne+ 1) (:between ,+sdx-between+ 2) (:gt-lt ,+sdx-gt-lt+ 2) (:ge-lt ,+sdx-ge-lt+ 2)
    (:gt-le ,+sdx-gt-le+ 2))
  "The name, code and number of bounds of each operator.")

(defun parse-predicate (predicate)
  "The operator's code and the two bounds."
  (destructuring-bind (&optional name code bounds)
      (and (consp predicate) (assoc (first predicate) *operators*))
    (unless (and name (= (checked-list-length predicate "predicate") (1+ bounds)))
      (fail 'argument-error "~s is not a predicate, which is one of ~:{(~s~* ~[~;a~;a b~])~:^, ~}"
            predicate *operators*))
    (values code (second predicate) (if (= bounds 2) (third predicate) 0))))

(macrolet ((define-store (name verb)
             `(defmethod ,name ((index predicate-index) id predicate)
                (multiple-value-bind (op a b) (parse-predicate predicate)
                  (with-twin (change ,verb index) (checked uint64 id) op
                    (as-bound a "predicate bound") (as-bound b "predicate bound"))))))
  (define-store insert-new :insert)
  (define-store replace-condition :replace))

(defmethod entry ((index predicate-index) id &optional default)
  (with-outputs ((op :int32) (a :uint64) (b :uint64))
    (if (with-twin (call :get index) (checked uint64 id) (out op) (out a) (out b))
        (destructuring-bind (name code bounds) (find op *operators* :key #'second)
          (declare (ignore code))
          (values (cons name (loop for word in (list a b) repeat bounds
                                   collect (decode-value (predicate-index-type index) word)))
                  t))
        (values default nil))))

(defmethod insert-batch ((index predicate-index) ids predicates)
  (let ((count (common-length ids predicates))
        (ids (as-vector :uint64 ids "ids"))
        (parsed (map 'list (lambda (form) (multiple-value-list (parse-predicate form))) predicates))
        (type (predicate-index-type index)))
    (with-pointers ((id-pointer ids)
                    (ops (map '(vector-of (signed-byte 32)) #'first parsed))
                    (a (as-vector type (mapcar #'second parsed) "predicate bound"))
                    (b (as-vector type (mapcar #'third parsed) "predicate bound")))
      (check-all-applied (with-twin (change-batch :insert-batch index) id-pointer ops a b count) ids))))

(defmethod match-into ((index predicate-index) x buffer)
  (fill-ids buffer with-twin (call :match-into index) (as-bound x "input")))

(defmethod count-matches ((index predicate-index) x)
  (answer :uint64 with-twin (call :count index) (as-bound x "input")))

(defmethod match-batch ((index predicate-index) values)
  (let ((count (checked-length values "inputs")))
    (with-pointers ((values (as-vector (predicate-index-type index) values "inputs")))
      (collect-batch count with-twin (call :match-batch index) values count))))

(defun match-range (index low high)
  "A fresh vector of the ids of the predicates that some number from LOW to HIGH satisfies."
  (checked predicate-index index)
  (collect-matches (buffer)
    (fill-ids buffer with-twin (call :range-into index) (as-bound low "low end") (as-bound high "high end"))))
