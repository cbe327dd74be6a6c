# Invented loan applications, decided by the rule in generate.py. `whyrank inspect` finds that rule again.
title: Deciding loan applications
alternatives: {file: loans.csv, name: Application}

criteria:
  income: {column: Income, label: yearly income, unit: EUR, range: [15000, 90000], step: 500}
  debt: {column: Debt ratio, label: debt ratio, unit: "%", range: [0, 70]}
  employment: {column: Years employed, label: time in work, unit: years, range: [0, 30], step: 1, fixed: true}
  history: {column: Credit history, label: credit history, levels: [bad, poor, fair, good, excellent], fixed: true}
  guarantor: {column: Guarantor, categories: [none, relative, employer]}
  housing: {column: Housing, categories: [owned, mortgaged, rented]}
  purpose: {column: Purpose, categories: [business, car, education, holiday, renovation]}
  amount: {column: Amount, unit: EUR, range: [1000, 40000], step: 500}

concepts:
  finances: {number: plural, parts: [income, debt, employment]}
  security: {parts: [history, guarantor, housing]}
  loan: {parts: [purpose, amount]}

outcomes:
  decision: {column: Decision, classes: [declined, approved]}

learn:
  network: value-units
  examples: {file: loans.csv, name: Application}
