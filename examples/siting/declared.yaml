# The committee's preference, written down.
extends: criteria.yaml

preference:
  weights:
    soil: 14
    groundwater: 10
    flooding: 8
    habitat: 9
    housing: 12
    neighbours: 8
    villages: 6
    cost: 12
    land: 3
    haul: 7
    rail: 4
    capacity: 7
  rules:
    - if housing < 500 then veto
    - if soil is sand and groundwater < 10 then veto because "leaks would reach the aquifer"
    - if cost is high and capacity is small then scale economy to 50%
    - if flooding is high then scale water to 60%
