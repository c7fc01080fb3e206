;;;; What a predicate index and a set of rules share: conditions under ids, and matching.

(in-package #:streamdex)

(defstruct (matcher (:include handle) (:constructor nil) (:copier nil) (:predicate nil)))

(defgeneric ids (matcher)
  (:documentation "A fresh vector of the ids in use, in no promised order."))

(defgeneric match-into (matcher input buffer)
  (:documentation "Writes the ids that INPUT matches into BUFFER, a simple vector of (UNSIGNED-BYTE 64).
Returns their full number, which is more than BUFFER's length if they did not all fit."))

(defgeneric match-batch (matcher inputs)
  (:documentation "Matches a sequence of numbers, or for rules an event of columns. Returns a vector
of ids and a vector of offsets: the ids of input i are from offset i up to offset i + 1."))

(defmacro fill-ids (buffer caller &rest call)
  "Makes a call that ends with a buffer of ids, its capacity and their full number. Returns that."
  (with-gensyms (pointer)
    `(with-pointers ((,pointer (checked (simple-array (unsigned-byte 64) (*)) ,buffer)))
       (answer :size ,caller ,@call ,pointer (length ,buffer)))))

(defun collect-ids (fill &optional (first-try (vector-of uint64 0)))
  "A fresh vector of all the ids that FILL, a function like MATCH-INTO of a buffer alone, gives."
  (declare (type function fill) (type (vector-of uint64) first-try))
  (let ((count (funcall fill first-try)))
    (if (<= count (length first-try))
        (subseq first-try 0 count)
        ;; Another thread may change the number between two tries. Spare room lets a third catch up.
        (loop for ids = (vector-of uint64 count) then (vector-of uint64 (* 2 count))
              do (setf count (funcall fill ids))
              when (<= count (length ids))
                return (if (= count (length ids)) ids (subseq ids 0 count))))))

(defmacro collect-matches ((buffer) &body body)
  "As COLLECT-IDS of a function of BUFFER, which is first tried on the stack."
  (with-gensyms (fill page)
    `(flet ((,fill (,buffer) ,@body))
       (declare (dynamic-extent #',fill))
       (with-pages ((,page uint64))
         (collect-ids #',fill ,page)))))

(defun likely-ids (count)
  "Room for the ids of COUNT inputs. It spares most batches a second call, but must not fill the heap."
  (vector-of uint64 (min (* 16 count) (max count (expt 2 22)))))

(defmacro collect-batch (count caller &rest call)
  "Makes a call for COUNT inputs that ends with a buffer of ids, its capacity and the offsets."
  (with-gensyms (offsets ids offset-pointer id-pointer)
    `(let ((,offsets (vector-of size-t (1+ ,count))))
       (values (collect-ids (lambda (,ids)
                              (with-pointers ((,id-pointer ,ids) (,offset-pointer ,offsets))
                                (,caller ,@call ,id-pointer (length ,ids) ,offset-pointer))
                              (aref ,offsets ,count))
                            (likely-ids ,count))
               ,offsets))))

(defun match (matcher input)
  "A fresh vector of the ids that INPUT matches, each once and in no promised order. INPUT is a number
for a predicate index, and an event for rules."
  (collect-matches (buffer) (match-into matcher input buffer)))

(defgeneric count-matches (matcher input)
  (:documentation "The number of ids that INPUT matches.")
  (:method ((matcher matcher) input)
    (match-into matcher input (vector-of uint64 0))))

(refuse-others ("handle" (or predicate-index rules))
  ids match-into match-batch count-matches)

(defun map-matches (function matcher input)
  "Calls FUNCTION with each id that INPUT matched when the call began. FUNCTION may change MATCHER."
  (map nil (checked-function function) (the (vector-of uint64) (match matcher input))))

(defmacro do-matches ((id matcher input) &body body)
  "Evaluates BODY for each ID that MAP-MATCHES visits."
  (expand-do 'map-matches (list id) (list matcher input) body))

(defmethod (setf entry) (condition (matcher matcher) id &optional default)
  (declare (ignore default))
  (unless (insert-new matcher id condition)
    (fail-as-in-use id))
  condition)

(defgeneric replace-condition (matcher id condition))

(defmethod exchange ((matcher matcher) id condition)
  (writing (matcher)
    (multiple-value-prog1 (entry matcher id)
      (replace-condition matcher id condition))))

(defun check-all-applied (applied ids)
  "Returns APPLIED. To the library, an id in use ends a batch but is no error."
  (when (< applied (length ids))
    (with-progress (applied) (fail-as-in-use (aref ids applied))))
  applied)

(defmacro define-matcher (type noun)
  `(progn
     (define-container ,type ,noun)
     (defmethod remove-entry ((matcher ,type) id)
       (change ,(raw-function noun :delete) matcher (checked uint64 id)))
     (defmethod remove-batch ((matcher ,type) ids)
       (with-pointers ((pointer (as-vector :uint64 ids "ids")))
         (answer :uint64 change ,(raw-function noun :delete-batch) matcher pointer (length ids))))
     (defmethod ids ((matcher ,type))
       (collect-ids (lambda (buffer) (fill-ids buffer call ,(raw-function noun :ids) matcher))))))
