"""Whether a model may be used. Each refusal is one line with its fix."""

from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.models.ollama.client import Client, Description, Installed
from kairo.models.ollama.names import DEFAULT_MODEL, Choice, ModelName, wanted
from kairo.settings import Settings

_CLOUD = (
    "{} runs in Ollama's cloud, so your messages would leave this machine. "
    "Choose a local model, or set KAIRO_ALLOW_CLOUD=1."
)


def allowed(name: str, settings: Settings) -> ModelName:
    model = ModelName.parse(name)
    if model.is_cloud and not settings.allow_cloud:
        raise InvalidInputError(_CLOUD.format(model.text))
    return model


def require_local(model: ModelName, found: Installed | None, settings: Settings) -> None:
    """A cloud model can be copied under any name, so the server's own word counts too."""
    if found and found.is_remote and not settings.allow_cloud:
        raise ModelUnavailableError(_CLOUD.format(model.text))


def require_chat(model: ModelName, description: Description) -> None:
    if not description.can_chat:
        raise ModelUnavailableError(
            f"{model.text} cannot chat. Choose a chat model, such as {DEFAULT_MODEL}."
        )


def require_among(choice: Choice | None, keys: set[str], settings: Settings) -> ModelName:
    model = allowed(wanted(choice, keys), settings)
    if model.key not in keys:
        by_hand = "" if model.repo else f" or `ollama pull {model.text}`"
        raise ModelUnavailableError(
            f"The model {model.text} is not installed. Run `kairo`{by_hand} to download it."
        )
    return model


def ready_model(choice: Choice | None, client: Client, settings: Settings) -> ModelName:
    """The chat model, if the server could answer with it now."""
    installed = client.installed()
    model = require_among(choice, set(installed), settings)
    require_local(model, installed[model.key], settings)
    require_chat(model, client.describe(model.in_ollama))
    return model
