# What a fitted pipeline reads of the Ames house sales (Dean De Cock), grouped into concepts.
title: House prices in Ames
alternatives: {file: data/ames.csv, name: PID}

criteria:
  area: {column: Gr Liv Area, label: living area, unit: sq ft, range: [300, 5700], step: 1}
  lot: {column: Lot Area, label: lot size, unit: sq ft, range: [1300, 216000], step: 1}
  bathrooms: {column: Full Bath, number: plural, range: [0, 4], step: 1}
  quality: {column: Overall Qual, label: build quality, range: [1, 10], step: 1}
  kitchen: {column: Kitchen Qual, levels: [Po, Fa, TA, Gd, Ex], words: {Po: poor, Fa: fair, TA: typical, Gd: good, Ex: excellent}}
  year: {column: Year Built, label: year built, range: [1872, 2010], step: 1, fixed: true}
  air: {column: Central Air, label: air conditioning, categories: [N, Y], words: {N: "no", Y: "yes"}}
  fireplaces: {column: Fireplaces, number: plural, range: [0, 4], step: 1}

concepts:
  size: [area, lot, bathrooms]
  construction: [quality, kitchen, year]
  comfort: [air, fireplaces]

outcomes:
  price: {column: SalePrice, label: predicted price, unit: $, range: [0, 800000]}
