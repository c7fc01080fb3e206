;;;; The life of a handle, and the one way of calling the library on it.

(in-package #:streamdex)

(defconstant +freed+ -1)

(defstruct (handle (:constructor nil) (:copier nil) (:predicate nil))
  "Something of the library's. Unless it is shared, it serves any number of readers or one writer."
  (address (cffi:null-pointer) :type cffi:foreign-pointer)
  (free-function nil :type (or null function))
  (generation +freed+ :type fixnum)
  ;; If it is shared, every change holds LOCK, and so does a read that takes several calls.
  (lock nil :type (or null lock))
  ;; The same lock if it also holds objects. A change then has steps that no read may come between.
  (objects-lock nil :type (or null lock))
  ;; Tells a walk that the page it holds is stale.
  (changes 0 :type (and unsigned-byte fixnum)))

(declaim (inline live-p note-change))

(defun live-p (handle)
  "False once HANDLE is freed, and in an image that was saved after it was made."
  (= (handle-generation (checked handle handle)) **generation**))

(defun note-change (handle)
  (setf (handle-changes handle) (logand (1+ (handle-changes handle)) most-positive-fixnum)))

(declaim (ftype (function (t) nil) fail-as-dead))
(defun fail-as-dead (handle)
  (fail 'dead-handle-error "the ~(~a~) ~:[was made before this image was saved~;has been freed~]"
        (type-of handle) (= (handle-generation handle) +freed+)))

(declaim (inline handle-pointer))
(defun handle-pointer (handle)
  "HANDLE as the functions of STREAMDEX.RAW take it. It lasts only while HANDLE is live and reachable."
  (if (live-p handle) (handle-address handle) (fail-as-dead handle)))

(defmacro reading ((handle) &body body)
  "Keeps other threads from changing HANDLE, if it is shared, while BODY reads it."
  `(holding ((handle-lock ,handle) :read) ,@body))

(defmacro reading-objects ((handle) &body body)
  "As READING, for one call and the objects that its words stand for. Numbers need no lock."
  `(holding ((handle-objects-lock ,handle) :read) ,@body))

(defmacro writing ((handle) &body body)
  "Makes BODY one change of HANDLE to other threads, if it is shared."
  `(holding ((handle-lock ,handle) :write) ,@body))

(defmacro try-as (mode function handle &rest arguments)
  (let ((values (make-gensym-list (length arguments))))
    (with-gensyms (pointer lock)
      (once-only (handle)
        (let ((steps `(,@(and (eq mode :write) `((note-change ,handle))) (,function ,pointer ,@values))))
          `(let (,@(mapcar #'list values arguments)
                 (,pointer (handle-pointer ,handle))
                 (,lock (,(if (eq mode :write) 'handle-lock 'handle-objects-lock) ,handle)))
             ;; Pinning holds the finalizer off. An interrupt waits, as it might unwind a foreign frame.
             (sb-sys:with-pinned-objects (,handle)
               (the (signed-byte 32)
                    (if ,lock
                        (sb-sys:without-interrupts (with-lock (,lock ,mode) ,@steps))
                        (sb-sys:without-interrupts ,@steps))))))))))

(defmacro try (function handle &rest arguments)
  "Calls a raw FUNCTION on HANDLE, and returns its status unchecked."
  `(try-as :read ,function ,handle ,@arguments))

(defmacro try-change (function handle &rest arguments)
  `(try-as :write ,function ,handle ,@arguments))

(defmacro call (&rest call)
  "As TRY, but signals an error status. True for SDX_OK, and false for any other outcome."
  `(= (check (try ,@call)) +sdx-ok+))

(defmacro change (&rest call)
  `(= (check (try-change ,@call)) +sdx-ok+))

(defmacro answer (type caller &rest call)
  "The one output, of TYPE, that comes last in a call. CALLER is the macro that makes the call."
  (with-gensyms (result)
    `(with-outputs ((,result ,type))
       (,caller ,@call (out ,result))
       ,result)))

(defmacro change-batch (&rest call)
  "Makes a change whose last output is the number of items applied, and returns that."
  (with-gensyms (applied status)
    `(with-outputs ((,applied :size))
       (let ((,status (try-change ,@call (out ,applied))))
         (when (minusp ,status)
           (with-progress (,applied) (fail-with-status ,status)))
         ,applied))))

(defmacro do-batch ((handle &rest bindings) &body body)
  "Makes a batch of single changes: evaluates BODY with each (VARIABLE SEQUENCE) bound to one item
after another, and returns how many there were. A TYPE-ERROR cannot say how far a batch got, so the
caller checks the types of all the items first."
  (with-gensyms (applied apply-one)
    `(let ((,applied 0))
       (declare (type fixnum ,applied))
       (handle-pointer ,handle) ; a dead handle refuses even an empty batch
       (flet ((,apply-one ,(mapcar #'first bindings) ,@body (incf ,applied)))
         (declare (dynamic-extent #',apply-one))
         (writing (,handle)
           (atomically
             (with-progress (,applied)
               (map nil #',apply-one ,@(mapcar #'second bindings))))))
       ,applied)))

(defgeneric holds-objects-p (handle)
  (:method ((handle handle)) nil))

(defun adopt (handle free-function create &optional shared)
  "Gives HANDLE what CREATE, a function of the output's address that returns a status, makes."
  (when shared
    (setf (handle-lock handle) (make-lock)
          (handle-objects-lock handle) (and (holds-objects-p handle) (handle-lock handle))))
  (with-outputs ((created :pointer))
    (check (sb-sys:without-interrupts
             (let ((status (funcall create (out created)))
                   (pointer created))
               (when (= status +sdx-ok+)
                 (setf (handle-address handle) pointer
                       (handle-free-function handle) free-function
                       (handle-generation handle) **generation**)
                 (sb-ext:finalize handle (lambda () (funcall free-function pointer)) :dont-save t))
               status))))
  handle)

(declaim (inline zero-words))
(defun zero-words (pointer bytes)
  (dotimes (i (floor bytes sb-vm:n-word-bytes))
    (setf (cffi:mem-aref pointer :size i) 0)))

(defmacro with-options ((pointer struct &rest fields) &body body)
  "Binds POINTER to an options STRUCT that is zero apart from its size and FIELDS."
  (let ((type `'(:struct ,struct)))
    `(cffi:with-foreign-object (,pointer ,type)
       (zero-words ,pointer (cffi:foreign-type-size ,type))
       (setf (cffi:foreign-slot-value ,pointer ,type :struct-size) (cffi:foreign-type-size ,type)
             ,@(loop for (field value) on fields by #'cddr
                     append `((cffi:foreign-slot-value ,pointer ,type ,field) ,value)))
       ,@body)))

(defun flag (boolean)
  (if boolean 1 0))

(defun cap (max-bytes)
  (or (checked (or null (integer 1 #.sb-ext:most-positive-word)) max-bytes) 0))

(defgeneric forget-objects (handle)
  (:documentation "Lets go of the Lisp objects that HANDLE held as values.")
  (:method ((handle handle))))

(defun free (handle)
  "Frees HANDLE now, and not when it is collected. True if it was live. Even if HANDLE is shared, this
must come after every other call on it."
  (checked handle handle)
  (sb-sys:without-interrupts
    (when (eql (sb-ext:compare-and-swap (handle-generation handle) **generation** +freed+)
               **generation**)
      (sb-ext:cancel-finalization handle)
      (note-change handle)
      (funcall (handle-free-function handle) (handle-address handle))
      (forget-objects handle)
      t)))

(defun as-handle (handle)
  "Anything else would make FREE signal, and leave the handles before it unfreed."
  (checked (or null handle) handle))

(defmacro with-handles ((&rest bindings) &body body)
  "As LET*, for forms that make handles. Each is freed however BODY is left."
  (let ((handles (make-gensym-list (length bindings))))
    `(let ,handles
       (unwind-protect (let* ,(loop for (variable form) in bindings and handle in handles
                                    collect `(,variable (setf ,handle (as-handle ,form))))
                         ,@body)
         ,@(loop for handle in (reverse handles) collect `(when ,handle (free ,handle)))))))

(defmacro define-with-macro (name constructor)
  `(defmacro ,name ((variable &rest arguments) &body body)
     ,(format nil "Binds VARIABLE to what ~a makes of ARGUMENTS, and frees it afterwards." constructor)
     `(with-handles ((,variable (,',constructor ,@arguments))) ,@body)))
