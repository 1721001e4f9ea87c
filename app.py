import streamlit as st

from pages.widgets.shell import draw, lifespan

app = st.App(draw, lifespan=lifespan)

if __name__ == "__main__":  # As when Streamlit's AppTest runs this file as a page's script.
    draw()
