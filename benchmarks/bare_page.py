"""The baseline for the Explorer: one slider and one density chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from scipy.stats import beta

r = st.slider("r", 0, 100, 50)
x = np.linspace(0.001, 0.999, 400)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=beta.pdf(x, r + 0.3, 100.7 - r))), key="density")
