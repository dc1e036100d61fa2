extends: stories-sc2-bold
about: >
  An ablation of the SC2 paper's Table 5, with our settings for everyday stories and Shakespeare: there is no
  consistency loss.
objectives: {consistency: false}
