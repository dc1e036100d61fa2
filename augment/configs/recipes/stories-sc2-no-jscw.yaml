extends: stories-sc2
about: >
  An ablation of the SC2 paper's Table 5, on everyday stories and Shakespeare: the weigher has no content score.
model: {weigh_content: false}
