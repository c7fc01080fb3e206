;;;; Matching a batch of events against rules. A batch is an event whose values are columns.

(in-package #:streamdex)

(defun count-rows (columns names)
  "The length that the COLUMNS which are not NIL must share."
  (let ((rows nil) (first-given nil))
    (loop for column across columns and name across names and position from 0
          when column
            do (let ((length (checked-length (checked items column name) name)))
                 (cond ((null rows) (setf rows length first-given position))
                       ((/= length rows)
                        (fail-with-lengths (list (svref names first-given) name)
                                           (list (svref columns first-given) column))))))
    (or rows 0)))

(defun column-data (column type name)
  "A vector of COLUMN's data, which is COLUMN itself if the library can read that, or NIL for no column."
  (cond ((null column) nil)
        ((and (typep column '(or (vector-of int64) (vector-of double-float)))
              (member type '(:int64 :double :string)))
         column)
        (t (let ((data (as-data column type name)))
             (when (find-if #'vectorp data)
               (alexandria:when-let ((number (find-if #'numberp data)))
                 (fail-with-type name number 'string-or-octets "a number, in a column that also holds text")))
             data))))

(defun offsets-of (pieces)
  "Where each vector in the list PIECES starts if they lie end to end, and where the last ends."
  (let ((offsets (vector-of size-t (1+ (length pieces)))))
    (loop for piece in pieces and i from 0
          do (setf (aref offsets (1+ i)) (+ (aref offsets i) (length (the vector piece)))))
    offsets))

(defun encode-texts (data)
  "The octets of DATA end to end, and their offsets."
  (let ((texts (map 'list (lambda (text) (or text (vector-of octet 0))) data)))
    (list (join-octets texts) (offsets-of texts))))

(defun encode-column (data name)
  "The type code of a column's DATA, then the vectors of their values, offsets and null flags. NIL if
no sdx_rules_column can hold them."
  (macrolet ((all (type) `(loop for datum across (the simple-vector data)
                                always (typep datum '(or null ,type)))))
    (flet ((nulls () (map '(vector-of octet) (lambda (datum) (if datum 0 1)) (the simple-vector data)))
           (numbers (type &optional (key #'identity))
             (as-vector type (map 'vector (lambda (datum) (if datum (funcall key datum) 0)) data) name)))
      (cond ((typep data '(vector-of int64)) (list +sdx-i64+ data))
            ((typep data '(vector-of double-float)) (list +sdx-f64+ data))
            ((or (null data) (all null)) (list +sdx-null+))
            ((all int64) (list +sdx-i64+ (numbers :int64) nil (nulls)))
            ((all (or double-float (signed-byte 54))) (list +sdx-f64+ (numbers :double) nil (nulls)))
            ((all instant) (list +sdx-timestamp+ (numbers :int64 #'instant-microseconds) nil (nulls)))
            ((all (vector-of octet)) `(,+sdx-text+ ,@(encode-texts data) ,(nulls)))))))

(defun call-with-pinned (vectors function)
  (if vectors
      (sb-sys:with-pinned-objects ((first vectors)) (call-with-pinned (rest vectors) function))
      (funcall function)))

(defun match-columns (rules columns rows)
  "Matches a list of what ENCODE-COLUMN gives, in one call."
  (flet ((address (vector) (if vector (sb-sys:vector-sap vector) (cffi:null-pointer))))
    (cffi:with-foreign-object (structs '(:struct sdx-rules-column) +sdx-rules-max-attributes+)
      (call-with-pinned
       (remove nil (alexandria:mappend #'rest columns))
       (lambda ()
         (loop for (type values offsets nulls) in columns and i from 0
               for struct = (cffi:mem-aptr structs '(:struct sdx-rules-column) i)
               do (macrolet ((field (name) `(cffi:foreign-slot-value struct '(:struct sdx-rules-column) ,name)))
                    (setf (field :type) type
                          (field :values) (address values)
                          (field :offsets) (address offsets)
                          (field :nulls) (address nulls))))
         (collect-batch rows call sdx-rules-match-batch rules structs (length columns) rows))))))

(defun match-row (rules columns row)
  (let ((data (map 'simple-vector (lambda (column) (and column (aref column row))) columns)))
    (handler-bind ((wrong-type-error (lambda (error)
                                       (fail 'wrong-type-error "row ~d, ~a" row (error-cause error)))))
      (collect-matches (buffer) (match-data-into rules data buffer)))))

(defun match-rows (rules columns rows)
  "Matches a list of what COLUMN-DATA gives, an event at a time."
  (let* ((answers (reading (rules) (loop for row below rows collect (match-row rules columns row))))
         (offsets (offsets-of answers)))
    (loop with ids = (vector-of uint64 (aref offsets rows))
          for answer in answers and start across offsets
          do (replace ids (the (vector-of uint64) answer) :start1 start)
          finally (return (values ids offsets)))))

(defmethod match-batch ((rules rules) event)
  ;; Only a plist may shadow: a list of events can look like an alist of columns that repeats a name.
  (multiple-value-bind (values schema) (in-schema-order rules event (typep event '(cons atom)))
    (let* ((given (nsubstitute nil :null values))
           (names (schema-names schema))
           (rows (count-rows given names))
           (data (map 'list #'column-data given (schema-types schema) names))
           (columns (map 'list #'encode-column data names)))
      (allowing-short (given schema)
        (if (every #'identity columns)
            (match-columns rules columns rows)
            (match-rows rules data rows))))))
