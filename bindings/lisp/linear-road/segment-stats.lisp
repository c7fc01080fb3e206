;;;; Linear Road's segment statistics. bindings/c/segment_stats.c is the same in C.
;;;;
;;;; An entry is one vehicle in one segment in one minute. Vehicles report every 30 seconds, so twice
;;;; its mean speed there is an integer. That is the value, which makes every answer exact.

(defpackage #:streamdex.linear-road
  (:use #:cl)
  (:local-nicknames (#:sdx #:streamdex))
  (:export #:with-segment-stats #:init-stat #:add-stat #:count-visited #:pre-lav #:avg-v
           #:replay #:benchmark))

(in-package #:streamdex.linear-road)

(defconstant +history+ 5 "The finished minutes that are kept beside the current one.")
(defconstant +minute-shift+ 54 "Where the minute stands in a key, above the layout's fields.")
(deftype minute () '(unsigned-byte 8))
(deftype key () '(unsigned-byte 54))

(defstruct (segment-stats (:conc-name nil))
  (layout (sdx:make-compound :xway 15 :dir 1 :seg 7 :vid 31) :read-only t)
  ;; Bulk deletion has a ring of indexes, one for each minute. Incremental deletion has one index.
  (indexes #() :type simple-vector :read-only t)
  (current-minute 0 :type minute)
  (totals #'aggregate-totals :type function))

(defun aggregate-totals (index low high)
  "The sum and the count of a range's values, computed inside the library."
  (let ((stats (sdx:range-stats index :low low :high high :wanted '(:sum))))
    (values (sdx:stats-sum stats) (sdx:stats-count stats))))

(defun mapper-totals (index low high)
  "The same, by a Lisp function that is called for each key."
  (let ((sum 0) (count 0))
    (declare (type fixnum sum count))
    (sdx:do-range (key value index :low low :high high)
      (incf sum (the fixnum value))
      (incf count))
    (values sum count)))

(defun call-with-segment-stats (function &key engine (deletion :bulk) (method :aggregate))
  (let ((stats (make-segment-stats
                :totals (ecase method (:aggregate #'aggregate-totals) (:mapper #'mapper-totals))
                :indexes (map-into (make-array (ecase deletion (:bulk (1+ +history+)) (:incremental 1)))
                                   (lambda ()
                                     (sdx:make-ordered-index :engine engine :value-type :uint64))))))
    (unwind-protect (funcall function stats)
      (map nil #'sdx:free (indexes stats))
      (sdx:free (layout stats)))))

(defmacro with-segment-stats ((stats &rest options) &body body)
  "OPTIONS are :ENGINE, :DELETION (:BULK or :INCREMENTAL) and :METHOD (:AGGREGATE or :MAPPER)."
  `(call-with-segment-stats (lambda (,stats) ,@body) ,@options))

(declaim (inline bulk-p index-of key-in))

(defun bulk-p (stats)
  (> (length (indexes stats)) 1))

(defun index-of (stats minute)
  (svref (indexes stats) (if (bulk-p stats) (mod minute (1+ +history+)) 0)))

(defun key-in (stats minute key)
  (declare (type minute minute) (type key key))
  (if (bulk-p stats) key (logior (ash minute +minute-shift+) key)))

(defun init-stat (stats minute)
  "Starts MINUTE, and deletes the minutes that are then too old."
  (declare (type minute minute))
  (cond ((bulk-p stats)
         (loop for begun from (1+ (current-minute stats)) to minute
               do (sdx:clear (index-of stats begun))))
        ((> minute +history+)
         (sdx:remove-range (index-of stats minute) :high (1- (key-in stats (- minute +history+) 0)))))
  (setf (current-minute stats) minute))

(defun add-stat (stats xway dir seg vid speed)
  "Records a position report of the current minute."
  (let* ((index (index-of stats (current-minute stats)))
         (key (key-in stats (current-minute stats) (sdx:pack (layout stats) xway dir seg vid))))
    (multiple-value-bind (first-report twice-first-speed) (sdx:insert-new index key (* 2 speed))
      (unless first-report
        (setf (sdx:entry index key) (+ (floor twice-first-speed 2) speed))))))

(defmacro in-minute ((index low high) (stats minute segment-low segment-high) &body body)
  "Evaluates BODY with the place of a segment's entries for MINUTE, or gives 0 and 0 if none are kept."
  `(if (<= (max 1 (- (current-minute ,stats) +history+)) ,minute (current-minute ,stats))
       (let ((,index (index-of ,stats ,minute))
             (,low (key-in ,stats ,minute ,segment-low))
             (,high (key-in ,stats ,minute ,segment-high)))
         ,@body)
       (values 0 0)))

(defun minute-totals (stats minute segment-low segment-high)
  (declare (type fixnum minute))
  (in-minute (index low high) (stats minute segment-low segment-high)
    (funcall (totals stats) index low high)))

(defun count-visited (stats xway dir seg minute)
  "The number of vehicles that reported from a segment in MINUTE."
  (multiple-value-bind (segment-low segment-high) (sdx:prefix-range (layout stats) xway dir seg)
    (values (in-minute (index low high) (stats minute segment-low segment-high)
              (sdx:count-range index :low low :high high)))))

(defun pre-lav (stats xway dir seg minute)
  "For a segment in MINUTE: the sum of the vehicles' mean speeds, their number, and the mean or NIL."
  (multiple-value-bind (twice-sum count)
      (multiple-value-call #'minute-totals stats minute (sdx:prefix-range (layout stats) xway dir seg))
    (values (/ twice-sum 2) count (and (plusp count) (/ twice-sum 2 count)))))

(defun avg-v (stats xway dir seg last-minute)
  "A segment's latest average velocity: the mean of its means in those of the five minutes up to
LAST-MINUTE that had vehicles, rounded down, or -1 if none had."
  (declare (type fixnum last-minute))
  (multiple-value-bind (low high) (sdx:prefix-range (layout stats) xway dir seg)
    ;; The fraction is left unreduced, since a Lisp ratio would cost a GCD at each step.
    (loop with numerator = 0 and denominator = 1 and minutes = 0
          for minute from (- last-minute +history+ -1) to last-minute
          do (multiple-value-bind (twice-sum count) (minute-totals stats minute low high)
               (when (plusp count)
                 (setf numerator (+ (* numerator count) (* twice-sum denominator))
                       denominator (* denominator count))
                 (incf minutes)))
          finally (return (if (zerop minutes) -1 (values (floor numerator (* 2 minutes denominator))))))))
