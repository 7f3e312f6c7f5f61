#!/usr/bin/env bash
# Train the protolith model that ships in the package. Needs the reference basalts in ../shared.
set -euo pipefail
cd "$(dirname "$0")/.."

.venv/bin/geoml train protolith ../shared/data/basalts.csv.gz \
    --output geoml_backend/protolith/young_basalts.geoml \
    --name "young basalts" \
    --credit "Licence of this model: CC BY-SA 4.0. Trained on analyses from GEOROC (DIGIS, Göttingen) and PetDB \
(EarthChem), and from the publications that they compile, including Gale et al. 2013 and McNab & Ball 2023."
