from kairo.ui.household import render

render()
