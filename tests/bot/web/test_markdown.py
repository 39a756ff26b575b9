import pytest

from issuesmith_bot.web.markdown import render_markdown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<!-- hidden -->\n**a**", "<p><strong>a</strong></p>"),
        ("a <sub>b</sub>", "<p>a <sub>b</sub></p>"),
        ("`<!-- code -->`", "<p><code>&lt;!-- code --&gt;</code></p>"),
        ("- [ ] a\n- [x] b", "<ul><li>☐ a</li><li>☑ b</li></ul>"),
        ("<script>a</script>", "&lt;script&gt;a&lt;/script&gt;"),
        ("a <sub onclick=b>", "<p>a &lt;sub onclick=b&gt;</p>"),
        ("![<b>](https://example.com/a.png)", "<p>[image: &lt;b&gt;]</p>"),
        ("[a](https://example.com)", '<p><span class="link">a</span></p>'),
        ("|a|\n|-:|", "<table><thead><tr><th>a</th></tr></thead></table>"),
    ],
)
def test_render_markdown_escapes_active_content(text, expected):
    assert str(render_markdown(text)).replace("\n", "") == expected
