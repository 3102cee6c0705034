"""ChatOpenAI as local servers need it. Importing this takes a second or two."""

from typing import Any

from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI, Omit

from kairo.models.serving import Request, Served


class _Chat(ChatOpenAI):
    """ChatOpenAI drops what OpenAI itself does not send: the reasoning and the timings."""

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        made = super()._convert_chunk_to_generation_chunk(chunk, default_chunk_class, base_generation_info)
        if made:
            delta = (chunk.get("choices") or [{}])[0].get("delta") or {}
            extras = {
                "reasoning": delta.get("reasoning_content") or delta.get("reasoning"),
                "timings": chunk.get("timings"),
                "usage": chunk.get("usage"),
            }
            made.message.additional_kwargs |= {name: value for name, value in extras.items() if value}
        return made


def chat_model(served: Served, request: Request, http: Any) -> ChatOpenAI:
    # As a field, max_tokens would be renamed to one that some servers ignore. And with response_format as
    # one, a cut-off answer raises.
    body = {**served.options, "max_tokens": request.max_tokens}
    if request.schema:
        described = {"name": "answer", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": described}
    # Nothing is taken from the OPENAI_ variables, which are meant for another server.
    unsent: dict[str, Any] = {"OpenAI-Organization": Omit(), "OpenAI-Project": Omit()}
    root = AsyncOpenAI(
        base_url=served.connection.address,
        api_key="none",
        default_headers=unsent | served.connection.headers,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )

    async def no_key() -> str:  # With a key that is awaited, ChatOpenAI makes no blocking client.
        return "none"

    return _Chat(
        model=served.model,
        base_url=served.connection.address,
        api_key=no_key,
        async_client=root.chat.completions,
        root_async_client=root,
        openai_proxy=None,
        http_socket_options=(),
        stream_chunk_timeout=None,
        use_responses_api=False,
        stream_usage=True,
        temperature=request.temperature,
        extra_body=body,
    )
