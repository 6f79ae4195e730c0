package dev.braidmq.compat.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.Session;
import org.springframework.session.SessionRepository;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.SessionDestroyedEvent;
import org.springframework.session.events.SessionExpiredEvent;

/** Spring Session turns keyspace notifications on by itself, and learns from them that a session has ended. */
@Timeout(60)
class SpringSessionTest {
    @Configuration(proxyBeanMethods = false)
    @EnableRedisIndexedHttpSession
    static class Application {
        final BlockingQueue<SessionDestroyedEvent> ended = new LinkedBlockingQueue<>();

        @Bean
        LettuceConnectionFactory connections() {
            return new LettuceConnectionFactory("127.0.0.1", Integer.parseInt(System.getenv("REDIS_PORT")));
        }

        @EventListener
        void sessionEnded(SessionDestroyedEvent event) {
            ended.add(event);
        }
    }

    @Test
    void hearsOfASessionThatExpires() throws Exception {
        try (var context = new AnnotationConfigApplicationContext(Application.class)) {
            String id = saveBriefSession(context.getBean(RedisIndexedSessionRepository.class));

            var event = context.getBean(Application.class).ended.take();

            assertThat(event).isInstanceOf(SessionExpiredEvent.class);
            assertThat(event.getSessionId()).isEqualTo(id);
        }
    }

    private static <S extends Session> String saveBriefSession(SessionRepository<S> sessions) {
        S session = sessions.createSession();
        session.setMaxInactiveInterval(Duration.ofSeconds(1));
        sessions.save(session);
        return session.getId();
    }
}
