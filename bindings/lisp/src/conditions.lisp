;;;; Errors as conditions. An argument of the wrong Lisp type is a plain TYPE-ERROR.

(in-package #:streamdex)

(define-condition streamdex-error (error)
  ((cause :initarg :cause :reader error-cause :documentation "Text that names the cause.")
   (applied :initarg :applied :initform 0 :reader error-applied
            :documentation "How many items of a batch were applied before the error."))
  (:report (lambda (condition stream)
             (format stream "~a~[~:; (~:*~d of the batch's items were applied)~]"
                     (error-cause condition) (error-applied condition))))
  (:documentation "A call failed. It changed nothing, beyond the ERROR-APPLIED items of a batch."))

(define-condition dead-handle-error (streamdex-error) ()
  (:documentation "The handle was freed, or was made before this image was saved."))

(macrolet ((define-errors (&rest errors)
             `(progn
                ,@(loop for (name nil documentation) in errors
                        collect `(define-condition ,name (streamdex-error) ()
                                   (:documentation ,documentation)))
                (defun status-condition (status)
                  (cond ,@(loop for (name status) in errors collect `((= status ,status) ',name))
                        (t 'streamdex-error))))))
  (define-errors
    (argument-error +sdx-err-argument+ "An argument is invalid.")
    (wrong-type-error +sdx-err-type+ "A value or literal does not suit its attribute.")
    (busy-error +sdx-err-busy+ "The handle is in the middle of another call.")
    (no-memory-error +sdx-err-no-memory+ "The system has no memory to give.")
    (limit-error +sdx-err-limit+ "A cap or a limit was reached, or an integer sum does not fit.")
    (unsupported-error +sdx-err-unsupported+ "The engine or the options do not allow the call.")
    (plugin-error +sdx-err-plugin+ "A plug-in could not be loaded, or it misbehaved.")
    (syntax-error +sdx-err-syntax+ "A rule or a schema could not be parsed.")
    (internal-error +sdx-err-internal+ "A bug in the library.")))

(declaim (ftype (function (t t &rest t) nil) fail)
         (ftype (function (t t) nil) fail-with-status))

(defun fail (condition control &rest arguments)
  (error condition :cause (apply #'format nil control arguments)))

(defun fail-with-status (status applied)
  (error (status-condition status) :cause (sdx-last-error) :applied applied))

(declaim (inline check))
(defun check (status &optional (applied 0))
  "Returns STATUS, unless it is an error."
  (if (minusp status) (fail-with-status status applied) status))

(defmacro code (form &body pairs)
  "The value that follows FORM's among PAIRS, or a TYPE-ERROR that lists the choices."
  `(ecase ,form ,@(loop for (name value) on pairs by #'cddr collect `((,name) ,value))))
