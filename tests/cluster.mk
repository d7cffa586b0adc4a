# make test-cluster  runs tl-batch on a real sshd and a real one-node Slurm, both on loopback.

CLUSTER_PACKAGES := bats parallel openssh-server openssh-client slurmctld slurmd slurm-client \
	munge iproute2

.PHONY: test-cluster
test-cluster:
	@scripts/need-packages.sh $(CLUSTER_PACKAGES)
	@$(MAKE) --no-print-directory all
	TL_BUILD=$(abspath $(BUILD)) tests/cluster/isolate.sh bats tests/cluster
