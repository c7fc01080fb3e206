;;;; Lisp strings and octet vectors as the library's bytes.

(in-package #:streamdex)

(deftype octet () '(unsigned-byte 8))
(deftype string-or-octets () '(or string (vector (unsigned-byte 8))))

(defun check-unicode (string what)
  "Returns STRING, unless it holds a surrogate, which has no UTF-8 form."
  (declare (type string string))
  (loop for char across string
        when (<= #xD800 (char-code char) #xDFFF)
          do (fail 'argument-error "invalid ~a: it holds the surrogate U+~x" what (char-code char)))
  string)

(declaim (ftype (function (t t) (values (vector-of octet) &optional)) as-octets))
(defun as-octets (text what)
  (if (stringp text)
      (sb-ext:string-to-octets (check-unicode text what) :external-format :utf-8)
      (coerce (checked string-or-octets text what) '(vector-of octet))))

(defun c-string (string what)
  "STRING, once it is known to reach C whole."
  (when (find (code-char 0) (check-unicode (checked string string what) what))
    (fail 'argument-error "invalid ~a: it holds a NUL character" what))
  string)

(defun name-string (name what)
  "The C-STRING of a name, which may be a symbol."
  (c-string (string (checked (or symbol string character) name what)) what))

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
    (values joined (map '(vector-of size-t) #'length pieces))))
