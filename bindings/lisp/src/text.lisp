;;;; Lisp strings and octet vectors as the library's bytes.

(in-package #:streamdex)

(deftype octet () '(unsigned-byte 8))

(defun check-unicode (string)
  "Returns STRING, unless it holds a surrogate, which has no UTF-8 form."
  (declare (type string string))
  (loop for char across string
        when (<= #xD800 (char-code char) #xDFFF)
          do (fail 'argument-error "the string holds the surrogate U+~x" (char-code char)))
  string)

(declaim (ftype (function (t) (values (vector-of octet) &optional)) as-octets))
(defun as-octets (text)
  (etypecase text
    (string (sb-ext:string-to-octets (check-unicode text) :external-format :utf-8))
    ((vector octet) (coerce text '(vector-of octet)))))

(defun c-string (string)
  "STRING, once it is known to reach C whole."
  (when (find (code-char 0) (check-unicode string))
    (fail 'argument-error "the string holds a NUL character"))
  string)

(defun read-text (pointer &optional length)
  (values (cffi:foreign-string-to-lisp pointer :count length :encoding :utf-8)))

(defun read-octets (pointer length)
  (let ((octets (vector-of octet length)))
    (dotimes (i length octets)
      (setf (aref octets i) (cffi:mem-aref pointer :uint8 i)))))

(defun join-octets (pieces)
  "The octet vectors in the list PIECES end to end, and a vector of their lengths."
  (let ((joined (vector-of octet (reduce #'+ pieces :key #'length)))
        (start 0))
    (dolist (piece pieces)
      (replace joined (the (vector-of octet) piece) :start1 start)
      (incf start (length piece)))
    (values joined (map '(vector-of size) #'length pieces))))
