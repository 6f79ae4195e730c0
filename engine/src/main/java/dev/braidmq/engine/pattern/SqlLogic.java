package dev.braidmq.engine.pattern;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** SQL's logic, in which whatever is not a Boolean is unknown. */
public final class SqlLogic {
    private SqlLogic() {}

    public static @Nullable Boolean not(@Nullable Object value) {
        return value instanceof Boolean known ? !known : null;
    }

    /** Works out a run of ORs, which a true operand decides, or of ANDs, which a false one does. It goes from left to right. */
    public static <T> @Nullable Boolean junction(
            boolean decisive, List<T> operands, Function<T, @Nullable Object> valueOf) {
        boolean unknown = false;
        for (T operand : operands) {
            if (!(valueOf.apply(operand) instanceof Boolean value)) {
                unknown = true;
            } else if (value == decisive) {
                return decisive;
            }
        }
        return unknown ? null : !decisive;
    }
}
