;;;; Evaluates the examples in docs/lisp.md. A comment "; => VALUES" after a form is checked.

(in-package #:streamdex.tests)

(defun lisp-blocks (path)
  (with-output-to-string (out)
    (loop with inside = nil
          for line in (uiop:read-file-lines path :external-format :utf-8)
          do (cond ((uiop:string-prefix-p "```" line) (setf inside (string= line "```lisp")))
                   (inside (write-line line out))))))

(deftest the-examples-in-the-docs-give-what-they-say
  (let ((*package* (find-package '#:cl-user))
        (*print-pretty* nil)
        (checked 0))
    (with-input-from-string (in (lisp-blocks (checkout-file "docs/lisp.md")))
      (loop for form = (read-preserving-whitespace in nil in)
            until (eq form in)
            do (let ((printed (format nil "~{~s~^, ~}" (multiple-value-list (eval form))))
                     (comment (string-left-trim " " (read-line in))))
                 (when (uiop:string-prefix-p "; => " comment)
                   (assert (string= printed comment :start2 5) () "~s gave ~a" form printed)
                   (incf checked)))))
    (is (> checked 10))))
