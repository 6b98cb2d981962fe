#pragma once

namespace ringfire {

/// Newer versions of CLI11 would wrap the notes and examples under the options again, and drop their indents.
void keepFootersAsWritten(auto& app)
{
    if constexpr (requires { app.get_formatter()->enable_footer_formatting(false); })
        app.get_formatter()->enable_footer_formatting(false);
}

} // namespace ringfire
