(defsystem "streamdex-tests"
  :description "Run by `make test-lisp`, in a scratch folder that has the T-tree plug-in"
  :depends-on ("streamdex" "streamdex-linear-road")
  :serial t
  :components ((:file "header" :pathname "../tools/header")
               (:file "check")
               (:file "raw")
               (:file "handles")
               (:file "sorted")
               (:file "windows")
               (:file "matching")
               (:file "docs")))
