from kairo.ui.settings import render

render()
