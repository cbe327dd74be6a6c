# A supplier's grade is the level that the top table gives it.
extends: tables.yaml

preference: {grade: supplier}
