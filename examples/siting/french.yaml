# Le même modèle, en français. Seuls les mots changent.
extends: declared.yaml
language: fr
title: Choix d’un site de stockage de déchets

criteria:
  soil:
    label: sol
    words: {clay: argileux, marl: marneux, rock: rocheux, sand: sableux}
    phrases: {poor: repose sur un sol qui laisserait passer les fuites}
  groundwater: {label: profondeur de la nappe, gender: feminine}
  flooding:
    label: risque d’inondation
    words: {low: faible, medium: moyen, high: fort}
    phrases: {poor: est exposée aux inondations}
  habitat: {label: atteinte aux habitats, gender: feminine, words: {slight: légère, moderate: modérée, severe: grave}}
  housing:
    label: distance aux habitations
    gender: feminine
    words: {short: courte, moderate: modérée, long: grande}
    phrases: {good: est loin des habitations, poor: est proche des habitations}
  neighbours: {label: population à moins de 3 km, gender: feminine, number: singular}
  villages:
    label: villages traversés
    descriptors: {3: une déviation est conseillée, 4: une déviation s’impose, 5: une déviation s’impose}
  cost:
    label: coût de construction
    words: {low: bas, moderate: modéré, high: élevé}
    phrases: {good: coûte peu à construire, poor: coûte cher à construire}
  land: {label: prix du terrain}
  haul: {label: distance de transport, gender: feminine}
  rail: {label: desserte ferroviaire, gender: feminine, words: {none: absente, nearby: proche, on site: sur place}}
  capacity: {label: capacité, gender: feminine, unit: ans, words: {small: faible, moderate: modérée, large: grande}}

concepts:
  water:
    label: protection de l’eau
    gender: feminine
    phrases: {good: protège bien l’eau, poor: met l’eau en danger}
  environment: {label: environnement}
  nuisance:
    label: conditions de vie
    gender: feminine
    phrases: {good: gênerait peu de monde, poor: gênerait beaucoup de monde}
  operation: {label: exploitation, gender: feminine}
  economy: {label: bilan économique, number: singular, phrases: {good: est économique}}

preference:
  rules:
    - if housing < 500 then veto
    - if soil is sand and groundwater < 10 then veto because "une fuite atteindrait la nappe"
    - if cost is high and capacity is small then scale economy to 50%
    - if flooding is high then scale water to 60%
