;; Places to log at and fields to watch. Tests find a line by its comment.
(ns my-shop)

(definterface Counter (bump []))
(deftype Till [^:unsynchronized-mutable ^long total]
  Counter
  (bump [_] (set! total (inc total))))

(defn net-price [cents]
  (str (+ cents (* 2 cents)))) ;; body

(defn digits [n sum] (if (zero? n) sum (recur (quot n 10) (inc sum))))

(let [till (Till. 0)]
  (dotimes [i 5]
    (net-price i)
    (digits 12345 0)
    (.bump till)))
