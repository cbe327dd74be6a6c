# An invented tender. generate.py makes its workbook.
title: Road maintenance tender
alternatives: {file: marks.xlsx, name: Bidder, evaluator: Evaluator}

criteria:
  price: {unit: £, range: [500000, 2000000], utility: lowest / value}
  method: {range: [0, 5], step: 1, better: higher, comment: Method comment}
  team: {range: [0, 5], step: 1, better: higher, comment: Team comment}
  social: {column: Social value, label: social value, range: [0, 5], step: 1, better: higher}
  carbon: {label: carbon plan, range: [0, 5], step: 1, better: higher}

concepts:
  technical: {label: technical merit, parts: [method, team]}
  sustainability: {parts: [social, carbon]}
  quality: {parts: [technical, sustainability]}

preference:
  weights: {price: 40, quality: 60, technical: 75, sustainability: 25, method: 2, team: 1}
  rules:
    - if quality < 60% then veto because "the invitation to tender sets a minimum for quality"
