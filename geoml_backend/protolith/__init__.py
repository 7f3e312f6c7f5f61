"""Protolith reconstruction and mass transfer of metabasalts, after Matsuno et al. (2021)."""
