#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

namespace ringfire {

/// A vector of plain values that grows by realloc(), which remaps a large block instead of copying it.
/// So it never holds its content twice, as std::vector does each time it doubles.
template <typename T>
    requires std::is_trivially_copyable_v<T>
class GrowingArray {
public:
    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] T* data() { return m_items.get(); }
    [[nodiscard]] const T* data() const { return m_items.get(); }
    [[nodiscard]] T& operator[](std::size_t index) { return data()[index]; }
    [[nodiscard]] const T& operator[](std::size_t index) const { return data()[index]; }
    [[nodiscard]] std::span<const T> from(std::size_t index) const { return {data() + index, m_size - index}; }

    void push(T item)
    {
        *room(1) = item;
        ++m_size;
    }
    void append(std::span<const T> items)
    {
        std::ranges::copy(items, room(items.size()));
        m_size += items.size();
    }
    /// Where up to `count` more items can be written. setSize() then takes them in.
    T* room(std::size_t count)
    {
        if (m_capacity - m_size < count)
            grow(2 * (m_size + count));
        return data() + m_size;
    }
    void setSize(std::size_t size) { m_size = size; }

private:
    struct Free {
        void operator()(T* items) const { std::free(items); }
    };

    [[gnu::noinline]] void grow(std::size_t capacity)
    {
        T* before = m_items.release();
        auto* after = static_cast<T*>(std::realloc(before, capacity * sizeof(T)));
        m_items.reset(after ? after : before);
        if (!after)
            throw std::bad_alloc();
        m_capacity = capacity;
    }

    std::unique_ptr<T, Free> m_items;
    std::size_t m_size = 0;
    std::size_t m_capacity = 0;
};

} // namespace ringfire
