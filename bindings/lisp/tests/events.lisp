;;;; Events with booleans, times, addresses and lists, and events in JSON.

(in-package #:streamdex.tests)

(defun utf-8 (string)
  (sb-ext:string-to-octets string :external-format :utf-8))

(defun check-answers (type conditions cases)
  "Each of CASES is a value for an attribute X of TYPE, then the positions of the CONDITIONS that are
true of it. They are tried singly, in a batch each, and in one batch."
  (with-rules (rules (format nil "before TEXT, x ~a, after TEXT" type))
    (loop for condition in conditions and id from 0
          do (setf (entry rules id) (format nil "(~a) AND before = 'b' AND after = 'a'" condition)))
    (flet ((answers (values)
             (batch-answers rules (list :x values :before (mapcar (constantly "b") values)
                                        :after (mapcar (constantly "a") values)))))
      (loop for (value . ids) in cases
            do (is (sorted (match rules (list :before "b" :x value :after "a"))) ids)
               (is (sorted (match rules (vector "b" value "a"))) ids)
               (is (answers (list value)) (list ids)))
      (is (answers (mapcar #'first cases)) (mapcar #'rest cases)))))

(defun check-refused (type value error &optional (cause ""))
  (with-rules (rules (format nil "field ~a" type))
    (dolist (refusal (list (refusal 'match (list rules (list :field value)))
                           (refusal 'match-batch (list rules (list :field (list value))))))
      (is (typep refusal error))
      (is (search "field" (princ-to-string refusal)))
      (is (search cause (princ-to-string refusal))))))

(defparameter *noon* (encode-universal-time 0 0 12 29 3 2026 0))

(deftest every-type-is-read-back
  (with-rules (rules "a BOOL, b TIMESTAMP, peer.ip INET, c TEXT[], d INT[], e INET[]")
    (is (attributes rules) '(("a" . :boolean) ("b" . :timestamp) ("peer.ip" . :inet)
                             ("c" :list :string) ("d" :list :int64) ("e" :list :inet)))))

(deftest nil-is-false-for-a-boolean
  (check-answers "BOOLEAN" '("x" "NOT x" "x IS NULL") `((t 0) (nil 1) (1 0) (0 1) (:null 2) (,*nan* 2)))
  (dolist (value '(2 "true" :false))
    (check-refused "BOOLEAN" value 'type-error)))

(deftest nil-is-still-missing-for-numbers-and-text
  (dolist (type '("INTEGER" "REAL" "TEXT"))
    (check-answers type '("x IS NULL") '((nil 0) (:null 0)))
    (check-refused type t 'type-error)))

(deftest a-column-may-mix-long-integers-and-doubles
  (check-answers "INTEGER" '("x = 9007199254740993" "x = 1") '((9007199254740993 0) (1d0 1) (nil)))
  (check-answers "REAL" '("x = 9007199254740992" "x = 0.5") '((9007199254740993 0) (1/2 1))))

(deftest what-is-left-out-is-missing
  (with-rules (rules "n INTEGER, on_call BOOLEAN, tags TEXT[]")
    (insert-batch rules '(1 2 3) '("on_call IS NULL AND tags IS NULL" "NOT on_call" "'b' = ANY(tags)"))
    (is (match rules '(:n 1)) #(1))
    (is (sorted (match rules '((:on-call) (:tags "a" "b")))) '(2 3))
    (is (batch-answers rules '(:n (1 2) :on-call nil :tags :null)) '((1) (1)))
    (is (batch-answers rules '(:on-call #*01)) '((2) ()))))

(deftest a-time-is-a-universal-time-or-a-string
  (check-answers "TIMESTAMP" '("x = '2026-03-29T12:00:00Z'" "x = '2026-03-29T12:00:00.25Z'"
                               "x = '1900-01-01'" "x IS NULL")
                 `((,*noon* 0) ("2026-03-29T14:00:00+02:00" 0) (,(+ *noon* 1/4) 1) (,(+ *noon* 0.25d0) 1)
                   (,(- *noon* 1/3000000) 0) (0 2) (nil 3) (,*nan* 3)))
  (with-rules (rules "at TIMESTAMP")
    (setf (entry rules 1) "at >= '2026-03-29T12:00:00Z'")
    (is (batch-answers rules (list :at (coerce (list (1- *noon*) *noon*) '(simple-array int64 (*)))))
        '(() (1))))
  (check-refused "TIMESTAMP" "noon" 'wrong-type-error "ISO 8601")
  (check-refused "TIMESTAMP" (float *noon* 1f0) 'type-error)
  (dolist (value (list 1774785600000000 +infinity+ most-positive-double-float))
    (check-refused "TIMESTAMP" value 'argument-error "seconds since 1900")))

(deftest an-address-is-a-string-or-its-octets
  (check-answers "INET" '("x <<= '10.0.0.0/8'" "x = '::1'" "x IS NULL")
                 `(("10.1.2.3" 0) (#(10 1 2 3) 0) (,(coerce '(10 0 0 1) '(vector (unsigned-byte 8))) 0)
                   (,(make-array 9 :initial-element 10 :fill-pointer 4) 0)
                   (#(3 2 1 10)) ("::1" 1) (#(0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1) 1) (nil 2)))
  (check-refused "INET" "10.0.0.0/8" 'wrong-type-error "not one IP address")
  (dolist (value '(#(10 0 0) #(10 0 0 256) 167772161 t))
    (check-refused "INET" value 'argument-error "4 or 16 octets")))

(deftest a-list-is-any-sequence-and-nil-is-empty
  (check-answers "TEXT[]" '("'é' = ANY(x)" "NOT 'é' = ANY(x)" "x @> ARRAY['a', 'b']" "x IS NULL")
                 `((("é") 0) (#("b" "" "a") 1 2) ((,(utf-8 "é") nil) 0) (("a" nil)) (() 1) (#() 1) (:null 3)))
  (check-answers "INTEGER[]" '("9007199254740993 = ANY(x)") '(((1 9007199254740993) 0) (#(9007199254740992))))
  (check-answers "REAL[]" '("0.5 = ANY(x)") `(((,*nan* 1/2) 0) ((1 ,+infinity+))))
  (check-answers "BOOLEAN[]" '("FALSE = ANY(x)") '(((t nil) 0) ((t :null))))
  (check-answers "TIMESTAMP[]" '("'2026-03-29T12:00Z' = ANY(x)") `(((0 ,*noon*) 0) (("2026-03-29"))))
  (check-answers "INET[]" '("'10.0.0.1' = ANY(x)") '((("::1" #(10 0 0 1)) 0) ((#(10 0 0 2)))))
  (dolist (value (list "a" 5 '("a" . "b") (alexandria:circular-list "a") '(("a"))))
    (check-refused "TEXT[]" value 'type-error))
  (check-refused "TEXT[]" '("a" 5) 'wrong-type-error))

(deftest a-list-may-be-long
  (check-answers "TEXT[]" '("'199999' = ANY(x)") `((,(mapcar #'princ-to-string (alexandria:iota 200000)) 0))))

(deftest a-batch-with-lists-names-the-row-and-gives-every-id
  (with-rules (rules "tags TEXT[]")
    (dotimes (id 2000) (setf (entry rules id) "'a' = ANY(tags)"))
    (is (batch-answers rules '(:tags (("a") () ("a")))) (list (alexandria:iota 2000) '() (alexandria:iota 2000)))
    (signals wrong-type-error (match-batch rules '(:tags (("a") (5)))) "row 1")))

(deftest json-is-a-string-or-octets
  (with-rules (rules "user.name TEXT, n INTEGER, ok BOOLEAN")
    (insert-batch rules '(1 2 3) '("user.name = 'Zoë'" "n = 9007199254740993" "NOT ok"))
    (let ((json "{\"user\": {\"name\": \"Zoë\"}, \"n\": 9007199254740993, \"ok\": null, \"other\": [1]}"))
      (is (sorted (match-json rules json)) '(1 2))
      (is (sorted (match-json rules (utf-8 json))) '(1 2)))
    (is (match-json rules (make-array 15 :element-type '(unsigned-byte 8) :fill-pointer 13
                                         :initial-contents (utf-8 "{\"ok\": false}{{")))
        #(3))
    (signals syntax-error (match-json rules "") "at offset 0")
    (signals syntax-error (match-json rules (format nil "{}~c" (code-char 0))) "at offset 2")
    (signals wrong-type-error (match-json rules "{\"n\": \"1\"}") "`n`")
    (signals limit-error (match-json rules (format nil "{\"a\": ~a" (make-string 100 :initial-element #\[))))
    (loop for id from 10 below 2010 do (setf (entry rules id) "ok"))
    (is (sorted (match-json rules "{\"ok\": true}")) (alexandria:iota 2000 :start 10))))

(deftest arithmetic-in-rules-and-json-raises-no-trap
  (is (subsetp '(:overflow :invalid :divide-by-zero) (getf (sb-int:get-floating-point-modes) :traps)))
  (with-rules (rules "x REAL, y REAL")
    (insert-batch rules '(1 2 3 4) '("x * x > 1e308" "x / y IS NULL" "x * x - x * x IS NULL"
                                     "CAST(x AS INTEGER) > 0 AND 1e308 * 10 > y"))
    (is (sorted (match rules '(:x 1d300 :y 0))) '(1 2 3 4))
    (is (batch-answers rules `(:x (1d300 ,+infinity+ 2) :y (0 ,+infinity+ 1))) '((1 2 3 4) (1 2 3) (4)))
    (is (sorted (match-json rules "{\"x\": 1e999, \"y\": 1e-999}")) '(1 2 3 4))))
