from kairo.ui.chat import render

render()
