;;;; Lisp numbers as the library's 64-bit words, singly and in vectors.
;;;;
;;;; Nothing here compares or adds floats, so NaN and infinity pass with the traps on.

(in-package #:streamdex)

(deftype uint64 () '(unsigned-byte 64))
(deftype int64 () '(signed-byte 64))
(deftype size () '(unsigned-byte #.sb-vm:n-word-bits))
(deftype vector-of (type) `(simple-array ,type (*)))
(deftype number-type () '(member :uint64 :int64 :double))

(defconstant +max-uint64+ (1- (expt 2 64)))
(defconstant +max-int64+ (1- (expt 2 63)))
(defconstant +min-int64+ (- (expt 2 63)))

(defmacro checked (type form)
  "As THE, but checked under every compiler policy."
  (once-only (form)
    `(if (typep ,form ',type) ,form (error 'type-error :datum ,form :expected-type ',type))))

(declaim (ftype (function (t) (values double-float &optional)) convert-to-double))
(defun convert-to-double (number)
  (let ((double (coerce (checked real number) 'double-float)))
    (when (and (integerp number) (/= number double))
      (fail 'argument-error "the integer ~d is not exact as a double" number))
    double))

(declaim (inline as-double encode-value decode-value encode-key decode-key))

(defun as-double (number)
  (if (typep number 'double-float) number (convert-to-double number)))

(defun encode-value (type number)
  (ecase type
    (:uint64 (checked uint64 number))
    (:int64 (ldb (byte 64 0) (checked int64 number)))
    (:double (sdx-value-from-f64 (as-double number)))))

(defun decode-value (type word)
  (declare (type uint64 word))
  (ecase type
    (:uint64 word)
    (:int64 (if (logbitp 63 word) (lognot (logxor word +max-uint64+)) word))
    (:double (sdx-value-to-f64 word))))

(defun encode-key (type number)
  (ecase type
    (:uint64 (checked uint64 number))
    (:int64 (sdx-key-from-i64 (checked int64 number)))
    (:double (sdx-key-from-f64 (as-double number)))))

(defun decode-key (type word)
  (ecase type
    (:uint64 word)
    (:int64 (sdx-key-to-i64 word))
    (:double (sdx-key-to-f64 word))))

(defun type-code (type)
  "An object's word is an unsigned number."
  (code type :uint64 +sdx-u64+ :int64 +sdx-i64+ :double +sdx-f64+ :object +sdx-u64+))

(defmacro vector-of (type length)
  `(make-array ,length :element-type ',type))

(defun make-vector (type length)
  (case type
    (:uint64 (vector-of uint64 length))
    (:int64 (vector-of int64 length))
    (:double (vector-of double-float length))
    (t (make-array length :initial-element nil))))

(defun as-vector (type sequence)
  "SEQUENCE itself if it is a simple vector specialised to TYPE, or else a checked copy that is."
  (ecase type
    (:uint64 (coerce sequence '(vector-of uint64)))
    (:int64 (coerce sequence '(vector-of int64)))
    (:double (if (typep sequence '(vector-of double-float))
                 sequence
                 (map '(vector-of double-float) #'as-double sequence)))))

(defun encode-keys (type sequence)
  (let ((keys (as-vector type sequence)))
    (etypecase keys
      ((vector-of uint64) keys)
      ((vector-of int64) (map '(vector-of uint64) #'sdx-key-from-i64 keys))
      ((vector-of double-float) (map '(vector-of uint64) #'sdx-key-from-f64 keys)))))

(defun common-length (&rest sequences)
  (let ((lengths (mapcar #'length sequences)))
    (if (apply #'= lengths)
        (first lengths)
        (fail 'argument-error "the sequences must be equally long, but have ~{~d~^, ~} items" lengths))))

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
