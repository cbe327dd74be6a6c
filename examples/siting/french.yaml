# Le même modèle, en français. Seuls les mots changent.
extends: declared.yaml
language: fr
title: Choix d’un site de stockage de déchets

criteria:
  soil: {label: sol, words: {clay: argile, marl: marne, rock: roche, sand: sable}}
  groundwater: {label: profondeur de la nappe, gender: feminine}
  flooding: {label: risque d’inondation, words: {low: faible, medium: moyen, high: fort}}
  habitat: {label: atteinte aux habitats, gender: feminine, words: {slight: légère, moderate: modérée, severe: grave}}
  housing: {label: distance aux habitations, gender: feminine, words: {short: courte, moderate: modérée, long: grande}}
  neighbours: {label: population à moins de 3 km, gender: feminine, number: singular}
  villages: {label: nombre de villages traversés, number: singular}
  cost: {label: coût de construction, words: {low: bas, moderate: modéré, high: élevé}}
  land: {label: prix du terrain}
  haul: {label: distance de transport, gender: feminine}
  rail: {label: desserte ferroviaire, gender: feminine, words: {none: absente, nearby: proche, on site: sur place}}
  capacity: {label: capacité, gender: feminine, unit: ans, words: {small: faible, moderate: modérée, large: grande}}

concepts:
  water: {label: protection de l’eau, gender: feminine}
  environment: {label: environnement}
  nuisance: {label: conditions de vie, gender: feminine}
  operation: {label: exploitation, gender: feminine}
  economy: {label: bilan économique}

preference:
  rules:
    - if housing < 500 then veto
    - if soil is sand and groundwater < 10 then veto because "une fuite atteindrait la nappe"
    - if cost is high and capacity is small then scale economy to 50%
    - if flooding is high then scale water to 60%
