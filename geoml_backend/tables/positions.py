"""Sample positions."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely


def as_points(frame: pd.DataFrame) -> gpd.GeoDataFrame:
    if isinstance(frame, gpd.GeoDataFrame):
        return frame
    x, y = (frame[n].to_numpy(float) if n in frame else np.full(len(frame), np.nan) for n in ("longitude", "latitude"))
    points = np.where(np.isnan(x + y), shapely.Point(), shapely.points(x, y))
    out = gpd.GeoDataFrame(frame.copy(), geometry=points, crs=4326)
    out.attrs = frame.attrs
    return out
