# The same preference, learned from 12 real cars and 26 pseudo-cars.
extends: criteria.yaml

criteria:
  power: {better: none}  # past 200 hp, more is worse without four-wheel drive

learn:
  network: inka
  examples: {file: data/examples.csv, name: Car model, note: Note}
