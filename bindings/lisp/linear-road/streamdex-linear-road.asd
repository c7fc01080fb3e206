(defsystem "streamdex-linear-road"
  :description "The segment statistics of the Linear Road Benchmark, on streamdex's ordered index"
  :depends-on ("streamdex")
  :serial t
  :components ((:file "segment-stats") (:file "replay") (:file "benchmark")))
