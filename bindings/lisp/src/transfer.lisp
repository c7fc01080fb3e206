;;;; How the bytes of a snapshot pass between the library and a file, a vector or a stream.
;;;;
;;;; A stream may block, signal or exit, so it is never used under a foreign frame.

(in-package #:streamdex)

;;; Files

(defun file-name-octets (pathname)
  "The C string that OPEN would give the system for PATHNAME, which is merged."
  (flet ((refuse (fault)
           (error 'snapshot-file-error :pathname pathname
                                       :cause (message "invalid path: ~s ~a" pathname fault))))
    (when (wild-pathname-p pathname)
      (refuse "has a wildcard"))
    (let ((name (c-string (handler-case (sb-ext:native-namestring (translate-logical-pathname pathname))
                            (file-error () (refuse "names no file")))
                          "path")))
      (handler-case (sb-ext:string-to-octets name :null-terminate t
                                                  :external-format (sb-alien::default-c-string-external-format))
        (sb-int:character-encoding-error () (refuse "cannot be written in the encoding of file names"))))))

(defun call-with-file (path function)
  "Calls FUNCTION with PATH as a foreign string. An IO-ERROR becomes a FILE-ERROR too."
  (let ((pathname (handler-case (merge-pathnames path)
                    (parse-error () (fail 'argument-error "invalid path: ~s is not a namestring" path)))))
    (with-pointers ((name (file-name-octets pathname)))
      (handler-case (funcall function name)
        (no-file-error (error) (error 'no-file-error :pathname pathname :cause (error-cause error)))
        (io-error (error) (error 'snapshot-file-error :pathname pathname :cause (error-cause error)))))))

;;; Callbacks

(defvar *transfer*)
(setf (documentation '*transfer* 'variable)
      "What this thread's callback calls with an address and a length. It returns the callback's result.")

(defvar *transfer-failure*)

(defun transfer (pointer length)
  (handler-case (funcall *transfer* pointer length)
    (serious-condition (condition) ; such as a full heap
      (setf *transfer-failure* condition)
      -1)))

(cffi:defcallback write-bytes :int32 ((context :pointer) (bytes :pointer) (length :size))
  (declare (ignore context))
  (transfer bytes length))

(cffi:defcallback read-bytes :int64 ((context :pointer) (bytes :pointer) (capacity :size))
  (declare (ignore context))
  (transfer bytes capacity))

(defun call-with-transfer (transfer function callback)
  "Calls FUNCTION with CALLBACK, behind which is TRANSFER."
  (let ((*transfer* transfer)
        (*transfer-failure* nil))
    (handler-case (funcall function callback)
      (io-error (error) (error (or *transfer-failure* error))))))

(defun copy-bytes (to from length)
  (cffi:foreign-funcall "memcpy" :pointer to :pointer from :size length :pointer)
  length)

;;; Vectors

(defun collect-pieces (function)
  "A list of the octet vectors that FUNCTION writes to the sdx_write_fn that it is called with."
  (let ((pieces '()))
    (call-with-transfer (lambda (bytes length)
                          (with-pointers ((piece (first (push (vector-of octet length) pieces))))
                            (copy-bytes piece bytes length))
                          0)
                        function (cffi:callback write-bytes))
    (nreverse pieces)))

(defun load-from-octets (octets load)
  "The handle that LOAD makes of an sdx_read_fn that gives OCTETS."
  (let* ((octets (coerce octets '(vector-of octet)))
         (start 0)
         (handle (call-with-transfer
                  (lambda (bytes capacity)
                    (let ((count (min capacity (- (length octets) start))))
                      (with-pointers ((pointer octets))
                        (copy-bytes bytes (cffi:inc-pointer pointer (shiftf start (+ start count))) count))))
                  load (cffi:callback read-bytes))))
    (when (< start (length octets))
      (free handle)
      (fail 'damaged-error "the snapshot is damaged: more bytes follow its end"))
    handle))

;;; Streams

(defun check-stream (stream direction-p what)
  ;; A stream that says it has characters may be bivalent, so it is left to refuse for itself.
  (unless (and (open-stream-p stream)
               (funcall direction-p stream)
               (let ((type (stream-element-type stream)))
                 (or (not (subtypep type 'integer)) (alexandria:type= type 'octet))))
    (fail 'argument-error "invalid ~a: ~s is not open for that, with elements of (UNSIGNED-BYTE 8)"
          what stream)))

(defconstant +relay-length+ 65536)

(defun load-from-stream (stream load)
  "As LOAD-FROM-OCTETS. Only the library knows where a snapshot ends, so it must ask for the bytes. It
does that from another thread, and this one reads them with the caller's handlers and interrupts."
  (let ((buffer (vector-of octet +relay-length+))
        (asked (sb-thread:make-semaphore))
        (answered (sb-thread:make-semaphore))
        (wanted nil) (given 0) (abandoned nil) (outcome nil))
    (labels ((ask (bytes capacity)
               (setf wanted (min capacity +relay-length+))
               (sb-thread:signal-semaphore asked)
               (unless abandoned
                 (sb-thread:wait-on-semaphore answered))
               (if abandoned -1 (with-pointers ((pointer buffer)) (copy-bytes bytes pointer given))))
             (run-loader ()
               (unwind-protect
                    (setf outcome (handler-case (call-with-transfer #'ask load (cffi:callback read-bytes))
                                    (serious-condition (condition) condition)))
                 (setf wanted nil)
                 (sb-thread:signal-semaphore asked)))
             (serve ()
               (loop (sb-thread:wait-on-semaphore asked)
                     (setf given (read-sequence buffer stream :end (or wanted (return))))
                     (sb-thread:signal-semaphore answered))))
      (sb-sys:without-interrupts
        (let ((loader (sb-thread:make-thread #'run-loader :name "streamdex loader"))
              (served nil))
          (unwind-protect (progn (sb-sys:with-local-interrupts (serve)) (setf served t))
            (setf abandoned t)
            (sb-thread:signal-semaphore answered)
            (without-deadline (sb-thread:join-thread loader :default nil))
            (when (and (not served) (typep outcome 'handle))
              (free outcome))))))
    (etypecase outcome
      (handle outcome)
      (condition (error outcome))
      (null (fail 'io-error "the thread that was loading the snapshot was ended")))))
