# Two points of view, learned from invented verdicts on earlier sites.
extends: criteria.yaml

outcomes:
  council: {column: Council, label: the council, range: [0, 100]}
  residents: {column: Residents, label: the residents, range: [0, 100]}

learn:
  network: inka
  examples: {file: verdicts.csv, name: Site, note: Note}

preference:
  rules:
    - if housing < 500 then veto
    - if soil is sand and groundwater < 10 then veto because "leaks would reach the aquifer"

strategies:
  precedents: {depth: 1, similar: 2}
