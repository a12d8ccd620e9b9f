"""The steps of DLC: curate the divisions, train an adapter on each, and calibrate."""
