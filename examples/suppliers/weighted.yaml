# A score from the same tables: a graded concept can carry a weight, or stand in a condition.
extends: tables.yaml
view: [safety, delivery, price]

preference:
  weights: {safety: 50, delivery: 20, price: 30}
  rules:
    - if safety is poor then veto
