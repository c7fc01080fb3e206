;;;; Predicate indexes and rules.

(in-package #:streamdex.tests)

(defun sorted (ids)
  (sort (coerce ids 'list) #'<))

(defun batch-answers (matcher inputs)
  (multiple-value-bind (ids offsets) (match-batch matcher inputs)
    (map 'list (lambda (start end) (sorted (subseq ids start end))) offsets (subseq offsets 1))))

(defun satisfied-p (predicate x)
  (destructuring-bind (operator a &optional b) predicate
    (case operator
      (:between (<= a x b))
      (:gt-lt (< a x b))
      (:ge-lt (and (<= a x) (< x b)))
      (:gt-le (and (< a x) (<= x b)))
      (t (funcall operator x a)))))

(defun random-predicate (type)
  "Bounds are even, so that integers and doubles agree on which open intervals are empty."
  (let ((operator (alexandria:random-elt '(< <= > >= = /= :between :gt-lt :ge-lt :gt-le)))
        (a (coerce (* 2 (- (random 20) 10)) (if (eq type :double) 'double-float 'integer))))
    (if (keywordp operator) (list operator a (+ a (* 2 (random 5)))) (list operator a))))

(deftest every-predicate-engine-agrees-with-lisp
  (dolist (engine (predicate-engines))
    (dolist (type '(:int64 :double))
      (with-predicate-index (index type :engine engine)
        (let ((predicates (loop repeat 1500 collect (random-predicate type)))
              (values (alexandria:iota 50 :start -25)))
          (flet ((expected (&rest values)
                   (loop for predicate in predicates and id from 0
                         when (some (lambda (x) (satisfied-p predicate x)) values) collect id)))
            (is (insert-batch index (alexandria:iota 1500) predicates) 1500)
            (loop for cell on predicates and id from 0 below 300
                  do (is (entry index id) (car cell) t)
                     (remove-entry index id)
                     (setf (entry index id) (setf (car cell) (random-predicate type))))
            (dolist (x values)
              (is (sorted (match index x)) (expected x))
              (is (count-matches index x) (length (expected x))))
            (is (sorted (match-range index 3 5)) (expected 3 4 5))
            (is (batch-answers index values) (mapcar #'expected values))
            (is (remove-batch index '(0 1 1 9999)) 2)
            (is (sorted (ids index)) (alexandria:iota 1498 :start 2))))))))

(deftest the-domain-reaches-the-library
  (dolist (type '(:int64 :double))
    (signals argument-error (make-predicate-index type :domain-low 5 :domain-high 1))
    (signals argument-error (make-predicate-index type :domain-high 1000000 :segment-size 1))
    (with-predicate-index (index type :engine :cei :domain-low -8 :domain-high 99 :segment-size 16)
      (setf (entry index 1) '(:between 90 200))
      (is (batch-answers index '(89 95 150)) '(() (1) (1))))))

(deftest a-refused-predicate-changes-nothing
  (with-predicate-index (index :int64)
    (is (insert-new index +max+ '(> 1768907725507217522)) t)
    (is (insert-new index +max+ '(> 0)) nil)
    (dolist (predicate '((:between 2 1) (:between 1) (< 1 2) (like 1) 5 nil))
      (signals argument-error (setf (entry index +max+) predicate)))
    (signals argument-error (setf (entry index +max+) '(< 1)) "in use")
    (signals type-error (setf (entry index +max+) '(< 1.5)))
    (signals type-error (match index 1d0))
    (is (match index 1768907725507217522) #())
    (is (match index 1768907725507217523) (vector +max+))
    (is (error-applied (signals argument-error (insert-batch index '(1 2) '((< 0) (:gt-lt 2 1))))) 1)
    (is (insert-batch index '(2 1 3) '((< 0) (< 0) (< 0))) 1)
    (is (match-into index -1 (make-array 1 :element-type '(unsigned-byte 64))) 2)
    (signals type-error (match-into index -1 (vector 0 0)))
    (is (entry index 3 :none) :none nil)
    (do-matches (id index -1) (is (remove-entry index id) t))
    (is (do-matches (id index (1- (expt 2 63))) (return id)) +max+)
    (is (size index) 1)))

(defmacro with-quotes ((rules) &body body)
  `(with-rules (,rules "symbol TEXT, bid_price REAL, volume INTEGER")
     (insert-batch ,rules '(1 2 3 4) '("symbol = 'ÅCME' AND bid_price BETWEEN 90 AND 110"
                                       "volume > 9007199254740992" "symbol IS NULL" "symbol = ''"))
     ,@body))

(deftest an-event-is-a-plist-a-table-or-a-vector
  (with-quotes (rules)
    (is (attributes rules) '(("symbol" . :string) ("bid_price" . :double) ("volume" . :int64)))
    (dolist (event (list '(:symbol "ÅCME" :bid-price 100 :volume 9007199254740993 :symbol "other")
                         (vector (sb-ext:string-to-octets "ÅCME" :external-format :utf-8) 199/2 (expt 2 60))
                         (alexandria:plist-hash-table `("Symbol" "ÅCME" bid_price 90d0 :volume ,(expt 2 60)))))
      (is (sorted (match rules event)) '(1 2)))
    (is (match rules '()) #(3))
    (is (match rules '(:symbol "")) #(4))
    (is (count-matches rules '(:symbol nil :volume 1d18)) 2)
    (signals argument-error (match rules '(:prize 1)) "symbol, bid_price, volume")
    (signals argument-error (match rules #(nil)))
    (signals wrong-type-error (match rules '(:volume "many")) "volume")
    (signals wrong-type-error (match rules '(:volume 1.5d0)))
    (signals type-error (match rules '(:symbol acme)))))

(deftest a-batch-of-events-is-columns
  (with-quotes (rules)
    (is (batch-answers rules `(:symbol #("ÅCME" nil "" "ÅCME") :bid-price (95.5d0 100 nil nil)
                               :volume ,(coerce (list 0 (expt 2 60) 0 0) '(simple-array (signed-byte 64) (*)))))
        '((1) (2 3) (4) ()))
    (is (batch-answers rules '(:symbol (nil nil) :volume (nil 9007199254740993))) '((3) (2 3)))
    (is (match-batch rules '(:symbol #())) #() #(0))
    (signals argument-error (match-batch rules '(:symbol ("a") :volume (1 2))) "equally long")
    (signals type-error (match-batch rules '(:symbol "ACME")))))

(deftest a-refused-rule-changes-nothing
  (signals syntax-error (make-rules "price MONEY") "at offset 6")
  (with-quotes (rules)
    (signals syntax-error (setf (entry rules 3) "volume >") "at offset 8")
    (signals wrong-type-error (setf (entry rules 3) "volume = 'x'"))
    (signals argument-error (setf (entry rules 3) (format nil "volume > 1~c AND" (code-char 0))) "NUL")
    (signals argument-error (setf (entry rules 3) "volume > 1") "in use")
    (is (entry rules 3) "symbol IS NULL" t)
    (is (error-applied (signals syntax-error (insert-batch rules '(5 6) '("volume = 1" "(")))) 1)
    (is (insert-batch rules '(6 1 7) '("volume = 1" "volume = 1" "volume = 1")) 1)
    (remove-entry rules 3)
    (setf (entry rules 3) "symbol = 'λ'")
    (is (entry rules 3) "symbol = 'λ'")
    (is (remove-entry rules 2) t)
    (is (entry rules 2) nil nil)
    (is (remove-batch rules #(2 4)) 1)
    (is (sorted (ids rules)) '(1 3 5 6))))
