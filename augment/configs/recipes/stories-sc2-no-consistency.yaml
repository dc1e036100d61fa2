extends: stories-sc2
about: >
  An ablation of the SC2 paper's Table 5, on everyday stories and Shakespeare: there is no consistency loss.
objectives: {consistency: false}
