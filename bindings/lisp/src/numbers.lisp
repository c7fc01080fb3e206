;;;; Lisp numbers as the library's 64-bit words, singly and in vectors.
;;;;
;;;; Nothing here compares or adds floats, so NaN and infinity pass with the traps on.

(in-package #:streamdex)

(deftype uint64 () '(unsigned-byte 64))
(deftype int64 () '(signed-byte 64))
(deftype size-t () '(unsigned-byte #.sb-vm:n-word-bits))
(deftype vector-of (type) `(simple-array ,type (*)))
(deftype number-type () '(member :uint64 :int64 :double))

(defconstant +max-uint64+ (1- (expt 2 64)))
(defconstant +max-int64+ (1- (expt 2 63)))
(defconstant +min-int64+ (- (expt 2 63)))
(defconstant +quiet-nan-bits+ #x7FF8000000000000)

(declaim (ftype (function (t t) (values double-float &optional)) convert-to-double))
(defun convert-to-double (number what)
  (flet ((refuse (fault) (fail 'argument-error "invalid ~a: ~d is ~a" what number fault)))
    (etypecase (checked real number what)
      ((signed-byte 54) (coerce number 'double-float))
      ;; Widening a signalling NaN would trap.
      (single-float (if (sb-ext:float-nan-p number)
                        (sdx-value-to-f64 +quiet-nan-bits+)
                        (coerce number 'double-float)))
      (rational
       (when (> (abs (truncate number)) #.(rational most-positive-double-float))
         (refuse "outside the range of a double"))
       (let ((double (coerce number 'double-float)))
         (when (and (integerp number) (/= number double))
           (refuse "not exact as a double"))
         double)))))

(declaim (inline as-double encode-value decode-value encode-key decode-key))

(defun as-double (number what)
  (if (typep number 'double-float) number (convert-to-double number what)))

(defun encode-value (type number &optional (what "value"))
  (ecase type
    (:uint64 (checked uint64 number what))
    (:int64 (ldb (byte 64 0) (checked int64 number what)))
    (:double (sdx-value-from-f64 (as-double number what)))))

(defun decode-value (type word)
  (declare (type uint64 word))
  (ecase type
    (:uint64 word)
    (:int64 (if (logbitp 63 word) (lognot (logxor word +max-uint64+)) word))
    (:double (sdx-value-to-f64 word))))

(defun encode-key (type number &optional (what "key"))
  (ecase type
    (:uint64 (checked uint64 number what))
    (:int64 (sdx-key-from-i64 (checked int64 number what)))
    (:double (sdx-key-from-f64 (as-double number what)))))

(defun decode-key (type word)
  (ecase type
    (:uint64 word)
    (:int64 (sdx-key-to-i64 word))
    (:double (sdx-key-to-f64 word))))

(defun type-code (value-type)
  "An object's word is an unsigned number."
  (code value-type :uint64 +sdx-u64+ :int64 +sdx-i64+ :double +sdx-f64+ :object +sdx-u64+))

(defmacro vector-of (type length)
  `(make-array ,length :element-type ',type))

(defun make-vector (type length)
  (case type
    (:uint64 (vector-of uint64 length))
    (:int64 (vector-of int64 length))
    (:double (vector-of double-float length))
    (t (make-array length :initial-element nil))))

(defun as-vector (type sequence what)
  "SEQUENCE itself if it is a simple vector specialised to TYPE, or else a checked copy that is."
  (let ((length (checked-length sequence what)))
    (macrolet ((convert (element-type item)
                 `(if (typep sequence '(vector-of ,element-type))
                      sequence
                      (let ((vector (vector-of ,element-type length))
                            (i -1))
                        (declare (type fixnum i))
                        (sb-sequence:dosequence (number sequence vector)
                          (setf (aref vector (incf i)) ,item))))))
      (ecase type
        (:uint64 (convert uint64 (checked uint64 number what)))
        (:int64 (convert int64 (checked int64 number what)))
        (:double (convert double-float (as-double number what)))))))

(defun encode-keys (type sequence)
  (let ((keys (as-vector type sequence "keys")))
    (etypecase keys
      ((vector-of uint64) keys)
      ((vector-of int64) (map '(vector-of uint64) #'sdx-key-from-i64 keys))
      ((vector-of double-float) (map '(vector-of uint64) #'sdx-key-from-f64 keys)))))

(defmacro with-pointers ((&rest bindings) &body body)
  "Binds each (POINTER VECTOR) to the data of a specialised simple vector, which is not copied."
  (if bindings
      `(cffi:with-pointer-to-vector-data ,(first bindings) (with-pointers ,(rest bindings) ,@body))
      `(progn ,@body)))

(defmacro with-outputs ((&rest bindings) &body body)
  "For each (NAME TYPE), NAME reads a foreign cell on the stack, and (OUT NAME) is its address."
  (let ((cells (make-gensym-list (length bindings))))
    `(cffi:with-foreign-objects ,(loop for cell in cells and (nil type) in bindings
                                       collect `(,cell ,type))
       (symbol-macrolet ,(loop for cell in cells and (name type) in bindings
                               collect `(,name (cffi:mem-ref ,cell ,type)))
         ,@body))))

(defmacro out (name &environment environment)
  (second (macroexpand-1 name environment)))
