from kairo.ui.memory import render

render()
