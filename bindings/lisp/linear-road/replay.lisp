;;;; Runs the segment statistics on a Linear Road input file.

(in-package #:streamdex.linear-road)

(defconstant +exit-lane+ 4)

(defun parse-report (line earliest)
  "The time, vid, speed, xway, lane, dir and seg of a position report, or NIL for any other line."
  (let* ((line (string-trim '(#\Space #\Tab #\Return #\Zero_width_no-break_space) line))
         (fields (and (string/= line "") (mapcar #'parse-integer (uiop:split-string line :separator ",")))))
    (when (and fields (/= (length fields) 15))
      (error "expected 15 integers with commas between them"))
    (when (eql (first fields) 0)
      (destructuring-bind (time vid speed &rest place) (subseq fields 1 8)
        (cond ((not (<= earliest time 10799)) (error "the time is not from ~d to 10799" earliest))
              ((not (<= 0 speed 100)) (error "the speed is not from 0 to 100")))
        (list* time vid speed place)))))

(defun enters-segment-p (vehicles time vid segment)
  (let ((previous (sdx:exchange vehicles vid (cons time segment))))
    (not (and previous (<= (- time (car previous)) 30) (equal segment (cdr previous))))))

(defun process-report (stats vehicles time vid speed xway lane dir seg)
  "Returns the LAV and the NOV for a report that enters a segment, and NIL for any other."
  (let ((minute (1+ (floor time 60))))
    (when (> minute (current-minute stats))
      (init-stat stats minute))
    (add-stat stats xway dir seg vid speed)
    (when (and (enters-segment-p vehicles time vid (list xway dir seg)) (/= lane +exit-lane+))
      (values (avg-v stats xway dir seg (1- minute)) (count-visited stats xway dir seg (1- minute))))))

(defun replay (path &key engine (deletion :bulk) (method :aggregate) (output *standard-output*))
  "Writes Time,VID,LAV,NOV for each report in the file PATH that calls for a toll notification."
  (with-segment-stats (stats :engine engine :deletion deletion :method method)
    (sdx:with-ordered-index (vehicles)
      (with-open-file (input path :external-format :utf-8)
        (loop with time = 0
              for number from 1
              for line = (read-line input nil)
              while line
              do (handler-bind ((error (lambda (cause) (error "~a:~d: ~a" path number cause))))
                   (alexandria:when-let ((report (parse-report line time)))
                     (setf time (first report))
                     (multiple-value-bind (lav nov) (apply #'process-report stats vehicles report)
                       (when lav
                         (format output "~d,~d,~d,~d~%" time (second report) lav nov))))))))))
