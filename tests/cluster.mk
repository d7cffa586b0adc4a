# make test-cluster  runs tl-batch on a real sshd and a real one-node Slurm, both on loopback.

CLUSTER_PACKAGES := bats parallel openssh-server openssh-client slurmctld slurmd slurm-client \
	munge iproute2 procps

.PHONY: test-cluster
test-cluster:
	@$(NEED) $(BUILD_PACKAGES) $(CLUSTER_PACKAGES)
	@$(MAKE) $(AFRESH) all
	TL_BUILD=$(abspath $(BUILD)) tests/cluster/isolate.sh bats tests/cluster
