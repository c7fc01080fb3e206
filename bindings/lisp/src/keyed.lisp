;;;; How the keys and values of indexes and windows pass to the library and back.

(in-package #:streamdex)

(defstruct (keyed-handle (:include handle) (:conc-name index-) (:constructor nil) (:copier nil)
                         (:predicate nil))
  (key-type nil :type keyword)
  (value-type nil :type keyword)
  (objects nil :type (or null object-table) :read-only t))

;;; Values

(defun table-for (value-type)
  (and (eq value-type :object) (make-object-table)))

(defmethod holds-objects-p ((index keyed-handle))
  (and (index-objects index) t))

(defmethod forget-objects ((index keyed-handle))
  (when (index-objects index)
    (empty-table (index-objects index))))

(declaim (inline hold-value peek-value release-value))

(defun hold-value (index value)
  "The word to store for VALUE. If it is not stored after all, it must go to RELEASE-VALUE."
  (if (index-objects index)
      (checked uint64 (hold-object (index-objects index) value) "slot")
      (encode-value (index-value-type index) value)))

(defun peek-value (index word)
  (if (index-objects index)
      (svref (table-slots (index-objects index)) word)
      (decode-value (index-value-type index) word)))

(defun release-value (index word)
  (if (index-objects index)
      (release-object (index-objects index) word)
      (decode-value (index-value-type index) word)))

(defmacro storing ((word index value) &body change)
  "Evaluates CHANGE, which is true if it stored WORD. If it did not, VALUE is let go again."
  (with-gensyms (stored)
    `(let ((,word (hold-value ,index ,value))
           (,stored nil))
       (unwind-protect (setf ,stored (progn ,@change))
         (unless ,stored
           (release-value ,index ,word))))))

;;; Keys

(declaim (inline string-keys-p))
(defun string-keys-p (index)
  (typep (index-key-type index) '(member :string :octets)))

(defun key-octets (index key &optional (what "key"))
  (as-octets (if (eq (index-key-type index) :string) (checked string key what) key) what))

(defun check-key-types (key-type keys)
  (macrolet ((check-each (type)
               `(sb-sequence:dosequence (key keys) (checked ,type key "keys"))))
    (ecase key-type
      (:uint64 (check-each uint64))
      (:int64 (check-each int64))
      (:double (check-each real))
      (:string (check-each string))
      (:octets (check-each string-or-octets)))))

(defun read-key (index pointer length)
  (if (eq (index-key-type index) :string)
      ;; A snapshot may have brought any bytes.
      (handler-case (read-text pointer length)
        (babel-encodings:character-decoding-error ()
          (fail 'wrong-type-error "the key ~s is not UTF-8; load the snapshot with :KEY-TYPE :OCTETS"
                (read-octets pointer length))))
      (read-octets pointer length)))

(defun read-keys (index buffer lengths count keys)
  "Fills the vector KEYS with the COUNT keys that lie end to end in BUFFER, and returns it."
  (loop for i below count
        for start = buffer then (cffi:inc-pointer start length)
        for length = (cffi:mem-aref lengths :size i)
        do (setf (svref keys i) (read-key index start length)))
  keys)

(defun decode-keys (index words count keys)
  "As READ-KEYS, for keys that are numbers."
  (dotimes (i count keys)
    (setf (svref keys i) (decode-key (index-key-type index) (cffi:mem-aref words :uint64 i)))))

(defun string-range (index low high prefix)
  "The octets of a range's two ends, and its sdx_bounds."
  (when (and prefix (or low high))
    (fail 'argument-error ":PREFIX cannot be given with :LOW or :HIGH"))
  (values (key-octets index (or prefix low "") (if prefix "prefix" "low key"))
          (key-octets index (or prefix high "") "high key")
          (if high 0 +sdx-high-prefix+)))

(declaim (inline number-range))
(defun number-range (index low high prefix)
  "The words of a range's two ends."
  (when prefix
    (fail 'argument-error ":PREFIX is for string keys; see PREFIX-RANGE for compound keys"))
  (values (if low (encode-key (index-key-type index) low "low key") 0)
          (if high (encode-key (index-key-type index) high "high key") +max-uint64+)))

;;; Each macro below completes the start of a call with keys, in the form that the library takes, and
;;; then with ARGUMENTS. Given two starts, it chooses the one that suits INDEX.

(defmacro pass-key ((index key) (number-call string-call) &rest arguments)
  (with-gensyms (octets pointer)
    `(if (string-keys-p ,index)
         (let ((,octets (key-octets ,index ,key)))
           (with-pointers ((,pointer ,octets))
             (,@string-call ,pointer (length ,octets) ,@arguments)))
         (,@number-call (encode-key (index-key-type ,index) ,key) ,@arguments))))

(defmacro pass-keys ((index keys) (number-call string-call) &rest arguments)
  (with-gensyms (octets lengths pointer lengths-pointer)
    `(if (string-keys-p ,index)
         (multiple-value-bind (,octets ,lengths)
             (join-octets (map 'list (lambda (key) (key-octets ,index key "keys")) ,keys))
           (with-pointers ((,pointer ,octets) (,lengths-pointer ,lengths))
             (,@string-call ,pointer ,lengths-pointer ,@arguments)))
         (with-pointers ((,pointer (encode-keys (index-key-type ,index) ,keys)))
           (,@number-call ,pointer ,@arguments)))))

(defmacro pass-number-range ((index &rest low-high-prefix) call &rest arguments)
  (with-gensyms (low high)
    `(multiple-value-bind (,low ,high) (number-range ,index ,@low-high-prefix)
       (,@call ,low ,high ,@arguments))))

(defmacro pass-string-range ((index &rest low-high-prefix) call &rest arguments)
  (with-gensyms (low high bounds low-pointer high-pointer)
    `(multiple-value-bind (,low ,high ,bounds) (string-range ,index ,@low-high-prefix)
       (with-pointers ((,low-pointer ,low) (,high-pointer ,high))
         (,@call ,low-pointer (length ,low) ,high-pointer (length ,high) ,bounds ,@arguments)))))

(defmacro pass-range ((index &rest low-high-prefix) (number-call string-call) &rest arguments)
  `(if (string-keys-p ,index)
       (pass-string-range (,index ,@low-high-prefix) ,string-call ,@arguments)
       (pass-number-range (,index ,@low-high-prefix) ,number-call ,@arguments)))
