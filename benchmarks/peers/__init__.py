"""The peers' side. These modules run in the peers' environments, which lack classifyd."""
