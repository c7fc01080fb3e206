;;;; Shared handles. Most tests stop a call between two of its steps, and have another thread try to
;;;; come between them, so nothing depends on timing.

(in-package #:streamdex.tests)

(defun spawn (function)
  (sb-thread:make-thread (lambda () (handler-case (funcall function) (error (error) error)))))

(defun finish (thread)
  (let ((result (sb-thread:join-thread thread)))
    (if (typep result 'error) (error result) result)))

(defun spawn-until-it-waits (handle function)
  "Returns FUNCTION's thread once that has ended, or has asked for HANDLE's lock and cannot have it."
  (let* ((lock (streamdex::handle-lock handle))
         (sleepers (streamdex::lock-sleepers lock))
         (thread (spawn function)))
    (loop while (and (sb-thread:thread-alive-p thread) (<= (streamdex::lock-sleepers lock) sleepers))
          do (sb-thread:thread-yield))
    thread))

(defun call-with-hook (step count hook function)
  "Calls FUNCTION, and HOOK just before this thread's COUNTth call of the function named STEP."
  (let ((thread sb-thread:*current-thread*))
    (sb-int:encapsulate step 'hook (lambda (original &rest arguments)
                                     (when (and (eq sb-thread:*current-thread* thread) (zerop (decf count)))
                                       (funcall hook))
                                     (apply original arguments)))
    (multiple-value-prog1 (unwind-protect (funcall function) (sb-int:unencapsulate step 'hook))
      (assert (<= count 0) () "~s was not reached" step))))

(defmacro intruding ((handle step &optional (count 1)) form intrusion)
  "The values of FORM and of INTRUSION, which another thread starts when FORM reaches STEP."
  `(let ((thread nil))
     (values (call-with-hook ',step ,count
                             (lambda () (setf thread (spawn-until-it-waits ,handle (lambda () ,intrusion))))
                             (lambda () ,form))
             (finish thread))))

(deftest a-change-of-objects-is-one-step
  (with-handles ((index (make-ordered-index :shared t)) (window (make-window 8 1 :shared t)))
    (is (intruding (index streamdex::hold-object 2) (insert-batch index '(1 2 3) '(a b c)) (size index)) 3 3)
    (is (intruding (index streamdex::hold-object) (exchange index 1 'd) (entry index 1)) 'a 'd)
    (is (intruding (index streamdex::hold-object) (insert-new index 4 'e) (insert-new index 4 'f)) t nil)
    (is (intruding (index streamdex::hold-object) (append-batch index '(5 6) '(g h)) (remove-entry index 5)) 2 t)
    (is (intruding (index streamdex::release-object) (remove-entry index 6) (progn (size index) (held-objects index)))
        t 4)
    (is (intruding (index streamdex::release-object) (remove-batch index '(1 2)) (size index)) 2 2)
    (is (intruding (index remove-batch) (remove-range index) (exchange index 3 'i)) 2 nil)
    (intruding (index streamdex::empty-table) (clear index) (setf (entry index 9) 'j))
    (is (read-range index) #(9) #(j))
    (is (intruding (window window-add 2) (window-add-batch window '(1 2) '(0 0) '(a b)) (size window)) #*00 2)
    (is (intruding (window streamdex::hold-object) (window-add window 3 0 'c) (size window)) t 3)
    (is (and (holds-only-stored-objects-p index) (holds-only-stored-objects-p window)))))

(deftest a-read-of-several-calls-sees-one-moment
  (with-handles ((index (make-string-index :value-type :int64 :shared t))
                 (window (make-window 8 1 :value-type :int64 :shared t))
                 (rules (make-rules "tags TEXT[]" :shared t)))
    (insert-batch index '("a" "b") '(1 3))
    (is (intruding (index map-range) (read-range index) (remove-entry index "a")) #("a" "b") t)
    (setf (entry index "a") 1)
    (is (intruding (index streamdex::string-range 2)
          (stats-variance (range-stats index :wanted '(:sum :variance)))
          (insert-new index "c" 100))
        2d0 t)
    (window-add-batch window '(0 0) '(1 2) '(1 3))
    (is (intruding (window streamdex::end-of-slide)
          (stats-variance (cdr (first (window-slide-stats window :wanted '(:sum :variance)))))
          (window-add window 0 3 100))
        2d0 t)
    (is (intruding (window streamdex::read-groups)
          (mapcar #'car (window-top window 5000 :by :max))
          (window-add window 0 4 200))
        '(3 2 1) t)
    (setf (entry rules 1) "'x' = ANY(tags)")
    (is (intruding (rules streamdex::match-row 2) (match-batch rules '(:tags #(("x") ("x")))) (remove-entry rules 1))
        #(1 1) t)))

(deftest exchange-gives-each-old-condition-once
  (with-rules (rules "x REAL" :shared t)
    (setf (entry rules 1) "x = 0")
    (is (intruding (rules streamdex::replace-condition) (exchange rules 1 "x = 1") (exchange rules 1 "x = 2"))
        "x = 0" "x = 1")))

(deftest a-match-that-needs-more-room-gives-the-ids-of-one-moment
  (dolist (count '(0 280 900))
    (with-predicate-index (index :int64 :shared t)
      (flet ((hold (count)
               (insert-batch (clear index) (alexandria:iota count :start 1) (make-list count :initial-element '(> 0)))))
        (hold 300)
        (is (sorted (intruding (index match-into 2) (match index 1) (hold count)))
            (alexandria:iota count :start 1))))))

(deftest a-match-goes-on-while-an-attribute-is-added
  (with-rules (rules "a INTEGER" :shared t)
    (setf (entry rules 1) "a = 1")
    (is (intruding (rules streamdex::match-data-into) (match rules '(:a 1)) (add-attribute rules "b REAL")) #(1) 1)
    (is (intruding (rules streamdex::look-up-attribute) (match rules '(:c 2 :a 1)) (add-attribute rules "c REAL"))
        #(1) 2)))

(deftest a-waiting-writer-goes-before-a-later-reader
  (with-ordered-index (index :shared t)
    (let (writer reader)
      (call-with-hook 'map-range 1
                      (lambda ()
                        (is (finish (spawn (lambda () (size index)))) 0) ; readers go together
                        (setf writer (spawn-until-it-waits index (lambda () (insert-new index 1 :one)))
                              reader (spawn-until-it-waits index (lambda () (size index)))))
                      (lambda () (read-range index)))
      (is (values (finish writer) (finish reader)) t 1))))

(deftest no-lock-is-held-under-a-visitor-or-a-handler
  (with-ordered-index (index :shared t :max-bytes 100000)
    (flet ((change-elsewhere (key)
             (let ((thread (spawn-until-it-waits index (lambda () (remove-entry index key)))))
               (is (not (sb-thread:thread-alive-p thread)))
               (is (finish thread) t))))
      (signals limit-error
               (handler-bind ((limit-error (lambda (error)
                                             (is (plusp (error-applied error)))
                                             (change-elsewhere 0))))
                 (insert-batch index (alexandria:iota 50000) (alexandria:iota 50000))))
      (let ((visited '()))
        (do-range (key value index :high 4)
          (push value visited)
          (change-elsewhere (1+ key)))
        (is visited '(3 1))))))

(defun interrupt-at-second (step function)
  (catch 'interrupted
    (call-with-hook step 2
                    (lambda ()
                      (sb-thread:interrupt-thread sb-thread:*current-thread* (lambda () (throw 'interrupted nil))))
                    (lambda () (funcall function) (loop (sb-thread:thread-yield))))))

(deftest an-interrupt-waits-for-a-batch-of-objects-and-leaves-the-lock-free
  (dolist (shared '(nil t))
    (with-handles ((index (make-ordered-index :shared shared)) (window (make-window 8 1 :shared shared)))
      (interrupt-at-second 'streamdex::exchange-value (lambda () (insert-batch index '(1 2 3 4) '(a b c d))))
      (is (size index) 4)
      (interrupt-at-second 'streamdex::release-object (lambda () (remove-range index :low 2)))
      (is (finish (spawn (lambda () (remove-range index)))) 1)
      (interrupt-at-second 'window-add (lambda () (window-add-batch window '(1 2 3) '(0 0 0) '(a b c))))
      (is (size window) 3))))

(defun run-together (rounds &rest functions)
  "Has a thread for each of FUNCTIONS call it with each number below ROUNDS."
  (let ((threads (mapcar (lambda (function) (spawn (lambda () (dotimes (i rounds) (funcall function i)))))
                         functions)))
    (mapc #'sb-thread:join-thread threads) ; all of them, before a failure frees their handle
    (mapc #'finish threads)))

(deftest a-key-never-has-another-keys-object
  (with-handles ((index (make-ordered-index :shared t)) (window (make-window 8 1 :shared t)))
    (flet ((change (i)
             (setf (entry index (mod i 7)) (list (mod i 7)))
             (remove-entry index (mod (* 3 i) 7))
             (window-add window (floor i 2) (mod i 3) (list (floor i 2) (mod i 3))))
           (check (i)
             (let ((key (mod i 7)))
               (is (entry index key (list key)) (list key))
               (is (member (aref (entry-batch index (list key)) 0) (list nil (list key)) :test #'equal))
               (multiple-value-bind (found value) (nearest index '<= key)
                 (is value (and found (list found)))))
             (do-range (key value index) (is value (list key)))
             (do-window (time key value window) (is value (list time key)))))
      (run-together 3000 #'change #'change #'check #'check))
    (is (and (holds-only-stored-objects-p index) (holds-only-stored-objects-p window)))))

(deftest a-match-sees-a-whole-rule-and-a-whole-batch
  (with-rules (rules "x INTEGER" :shared t)
    (let ((forms '("x > 0" "x BETWEEN 1 AND 1000000 OR x < -1000000")))
      (setf (entry rules 0) (first forms))
      (run-together 3000
                    (lambda (i) (exchange rules 0 (nth (mod i 2) forms)))
                    (lambda (i)
                      (if (evenp i)
                          (insert-batch rules '(1 2 3) '("x = 5" "x = 5" "x = 5"))
                          (remove-batch rules '(1 2 3))))
                    (lambda (i)
                      (when (zerop (mod i 100))
                        (add-attribute rules (format nil "a~d REAL" i)))
                      (is (member (entry rules 0) forms :test #'string=)))
                    (lambda (i)
                      (is (member (sorted (match rules (if (evenp i) #(5) '(:x 5)))) '((0) (0 1 2 3))
                                  :test #'equal)))))))

(deftest every-shared-handle-takes-changes-from-several-threads
  (flet ((makers (shared)
           (list (make-ordered-index :value-type :int64 :shared shared) (make-string-index :value-type :int64 :shared shared)
                 (make-window 1 1 :value-type :int64 :shared shared) (make-predicate-index :int64 :shared shared)
                 (make-rules "x REAL" :shared shared))))
    (dolist (handle (append (makers t) (mapcar (lambda (handle) (prog1 (reload handle nil :shared t) (free handle)))
                                               (makers nil))))
      (flet ((adder (base)
               (lambda (i)
                 (etypecase handle
                   (ordered-index (insert-new handle (+ base i) i))
                   (string-index (insert-new handle (princ-to-string (+ base i)) i))
                   (window (window-add handle 0 (+ base i) i))
                   (predicate-index (insert-new handle (+ base i) `(< ,i)))
                   (rules (insert-new handle (+ base i) "x < 1")))
                 (is (> (size handle) i)))))
        (run-together 2000 (adder 0) (adder 2000)))
      (is (size handle) 4000)
      (is (streamdex::handle-lock handle))
      (free handle))))
