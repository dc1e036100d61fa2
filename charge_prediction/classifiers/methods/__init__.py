"""The few-shot and domain-adaptation methods of the SC2 paper's Table 6, one file each."""
